#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>

#include "common/os/clock.hpp"
#include "common/os/environment.hpp"
#include "common/settings/rules.hpp"
#include "common/settings/shake_kinds.hpp"

/// The user's settings, which come from GPUHARNESS_* variables and from a project's defaults. They
/// travel between processes as text, and each process parses them with the code here.
namespace gpuharness::settings {

enum class Profile { off, on, failures };
enum class Detail { timeline, launches, full, lines, counters };
enum class Debug { off, stop, wait };  ///< The user spells `stop` as "break".

/// CTest gives this variable to a test that is a batch of cases. It is not for users, but it
/// travels with the settings because it decides whether the process is supervised.
constexpr const char* batch_variable = "GPUHARNESS_INTERNAL_BATCH";

/// The checked value of every setting. docs/settings.md describes the settings, and table.cpp shows
/// which one fills each member.
struct Settings {
  // What is recorded, and where it is kept.
  Profile profile = Profile::off;
  Detail detail = Detail::timeline;
  os::Path dir = "gpuharness-results";
  std::string job;
  std::optional<std::uint64_t> keep_runs = 5;   ///< It is empty if there is no limit.
  std::optional<std::uint64_t> keep_mb = 2048;  ///< It is empty if there is no limit.
  std::uint64_t max_events = 1'250'000;
  os::Strings record_env;
  bool cold_l2 = false;

  // What fails a case, and how a case is disturbed to expose hidden bugs.
  bool strict = false;
  Rules rules;
  std::set<Shake> shakes;
  std::optional<std::uint64_t> seed;
  std::uint64_t alignment = 256;
  std::uint64_t guard_bytes = 1 << 30;
  std::optional<bool> keep_pools;  ///< It is empty if bypasses_pools() decides by the checks.
  os::Strings sanitizers;          ///< The tools of compute-sanitizer, each at most once.
  std::optional<std::uint64_t> sanitized_launches;  ///< It is empty if there is no limit.

  // How long things may take.
  std::optional<os::Seconds> hang;
  bool hang_from_ctest = true;  ///< Whether CTest's timeout also gives a hang deadline.
  os::Seconds wait{10};
  bool wait_is_default = true;

  // What happens after a failure.
  Debug debug = Debug::off;
  os::Path debug_script;
  std::uint64_t replays = 10;
  os::Seconds replay_limit{120};
  bool saves_capsules = false;
  std::uint64_t scan_bytes = 256 << 20;
  os::Strings helper_kernels;  ///< Patterns, as helper_kernels.hpp describes them.

  // Which of NVIDIA's tools are used.
  bool use_cupti = true;
  os::Path cupti;
  std::string cuda_gdb;

  // Which cases run, and how ctest runs them.
  std::string only_case;
  bool allow_batches = true;
  bool share_gpus = true;
  bool measure_alone = false;  ///< RESOURCES=on was given, so an unmeasured test runs alone.
  bool batch = false;  ///< This process is a batch, so a fault in one case must not end the rest.

  bool profiling() const { return profile != Profile::off; }
  bool has_device_records() const { return detail == Detail::timeline || detail == Detail::full; }
  bool measures_kernels() const { return detail == Detail::lines || detail == Detail::counters; }
  bool shaking() const { return !shakes.empty(); }
  bool shaking(Shake kind) const { return shakes.contains(kind); }
  /// Whether the harness has to replace the driver's entry points before CUDA starts.
  bool needs_entry_points() const { return shaking() || measures_kernels(); }
  bool sanitizing() const { return !sanitizers.empty(); }

  /// Whether the program's memory pools are turned off, so that each buffer can be seen by itself.
  bool bypasses_pools() const;

  /// Names the setting that needs the Sanitizer API, which cannot share a process with CUPTI or
  /// cuda-gdb. It is null if there is none.
  const char* rival_of_cupti() const;

  /// Whether the project has named this kernel as one that only fills, compares or cleans up.
  bool is_helper_kernel(const std::string& demangled) const;

  /// A command does not have the project's defaults, so a result stores the helper kernels among
  /// its `recorded` variables. This takes them from there, unless the command was given its own.
  void inherit_helper_kernels(const os::Variables& recorded);

  /// Returns whether the test process needs a supervisor. Without one, the harness is off.
  bool supervised() const {
    return profiling() || debug != Debug::off || hang || shaking() || sanitizing() || batch;
  }
};

struct SettingError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Returns the text of each setting that is given, by its variable's name. The environment
/// overrides the project's `defaults`, except where its value is blank.
os::Variables gather(const os::Variables& defaults = {});

enum class BadValues {
  refuse,  ///< Throw a SettingError that lists the valid values.
  ignore,  ///< Go on without the value. This is for a caller that leaves the report to another.
};

/// Checks and converts the text that gather() returns.
Settings parse(const os::Variables& text, BadValues bad_values = BadValues::refuse);

/// Returns a warning for each variable in the environment that looks like a misspelt setting.
os::Strings misspelt_names();

}  // namespace gpuharness::settings
