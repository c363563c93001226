#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/journal/scope.hpp"
#include "common/settings/settings.hpp"

namespace gpuharness::analysis {

struct Totals {
  std::uint64_t kernels = 0;
  std::uint64_t launches = 0;
  std::uint64_t copies = 0;
  std::uint64_t copied_bytes = 0;
  std::uint64_t memsets = 0;
  std::uint64_t syncs = 0;
  std::uint64_t gpu_ns = 0;
  std::uint64_t peak_device_bytes = 0;

  /// The members with their names in result.json.
  std::vector<std::pair<const char*, std::uint64_t>> named() const;
};

constexpr const char* profiling_off = "profiling was off";
constexpr const char* launches_only_note =
    "GPUHARNESS_DETAIL=launches records no device times, copies, memory or graph kernels";

struct CaptureState {
  bool complete = true;
  std::uint64_t dropped = 0;
  std::string reason;
  bool totals_exact = false;  ///< Nothing is missing, except perhaps from the trace.
  os::Strings notes;
};

struct KernelRow {
  std::string name;
  std::uint64_t count = 0;
  std::uint64_t timed = 0;
  std::uint64_t total_ns = 0;
  std::uint64_t min_ns = 0;
  std::uint64_t max_ns = 0;
  std::uint32_t registers = 0;
  std::uint32_t shared_bytes = 0;
  std::uint32_t local_bytes = 0;
  std::uint64_t median_ns = 0;  ///< This and the spread are of the launches in the trace.
  std::uint64_t spread_ns = 0;  ///< The interquartile range.
};

struct ApiRow {
  std::string name;
  std::uint64_t count = 0;
  std::uint64_t total_ns = 0;
  std::uint64_t max_ns = 0;
};

struct LaunchNote {
  std::uint64_t number = 0;
  std::string kernel;
  journal::Dim3 grid{};
  journal::Dim3 block{};
  std::uint32_t stream = 0;
  bool refused = false;
};

bool is_synchronisation(std::string_view call);

/// Accepted launches of single kernels for which no device record came.
std::uint64_t undelivered(const journal::Scope& scope);

Totals totals(const journal::Scope& scope, const journal::Names& names);
CaptureState capture_state(const journal::Scope& scope, const journal::Names& names,
                           settings::Detail detail);

/// Longest first.
std::vector<KernelRow> kernel_table(const journal::Scope& scope, const journal::Names& names);
std::vector<ApiRow> api_table(const journal::Scope& scope, const journal::Names& names);

LaunchNote note_of(const journal::Launch& launch, const journal::Scope& scope,
                   const journal::Names& names);
std::vector<LaunchNote> last_launches(const journal::Scope& scope, const journal::Names& names,
                                      std::size_t count);

}  // namespace gpuharness::analysis
