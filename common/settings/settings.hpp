#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

#include "common/os/clock.hpp"
#include "common/os/environment.hpp"
#include "common/settings/rules.hpp"

namespace gpuharness::settings {

enum class Profile { off, on, failures };
enum class Detail { timeline, launches, full };
enum class Debug { off, stop, wait };

/// Every setting, checked. docs/settings.md describes them.
struct Settings {
  Profile profile = Profile::off;
  Detail detail = Detail::timeline;
  os::Path dir = "gpuharness-results";
  std::string job;
  std::optional<std::uint64_t> keep_runs = 5;
  std::optional<std::uint64_t> keep_mb = 2048;
  Debug debug = Debug::off;
  os::Path debug_script;
  bool strict = false;
  std::optional<os::Seconds> hang;
  bool hang_from_ctest = true;
  os::Seconds wait{10};
  bool wait_is_default = true;
  std::uint64_t replays = 10;
  os::Seconds replay_limit{120};
  std::uint64_t max_events = 1'250'000;
  Rules rules;
  bool shake_streams = false;
  bool shake_memory = false;
  std::optional<std::uint64_t> seed;
  std::uint64_t scan_bytes = 256 << 20;
  bool cold_l2 = false;
  bool use_cupti = true;
  os::Path cupti;
  std::string cuda_gdb;
  os::Strings record_env;
  std::string only_case;
  bool batch = false;  ///< This process is a batch of CTest's, so a fault must not end the rest.

  bool profiling() const { return profile != Profile::off; }
  bool shaking() const { return shake_streams || shake_memory; }
  bool supervised() const {
    return profiling() || debug != Debug::off || hang || shaking() || batch;
  }
};

struct SettingError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The project's `defaults` overlaid with the environment, as text. Names keep their prefix.
os::Variables gather(const os::Variables& defaults = {});

/// Throws SettingError, which lists the valid values.
Settings parse(const os::Variables& text);

/// A line for each variable in the environment that looks like a misspelt setting.
os::Strings misspelt_names();

}  // namespace gpuharness::settings
