#pragma once

#include <cstdint>
#include <string>

#include "common/journal/scope.hpp"
#include "common/settings/settings.hpp"

/// Whether the records of a scope cover all of its GPU work, and what is missing if they do not.
namespace gpuharness::analysis {

/// This reason and this note are stored in results, and readers recognise them by their text.
constexpr const char* profiling_off = "profiling was off";
constexpr const char* launches_only_note =
    "GPUHARNESS_DETAIL=launches records no device times, copies, memory or graph kernels";
constexpr const char* measured_kernels_note =
    "while kernels are measured, no device times, copies or memory are recorded";

struct CaptureState {
  bool complete = true;
  std::uint64_t dropped = 0;  ///< Records that were lost, have no times or are not in the trace.
  std::string reason;         ///< Why the capture is incomplete. It is empty for a complete one.
  bool totals_exact = false;  ///< The totals miss nothing, although the trace may be cut off.
  os::Strings notes;          ///< What the user should know although nothing was lost.
};

/// Whether the capture was made at a GPUHARNESS_DETAIL that has no records from the device.
bool lacks_device_records(const CaptureState& state);

/// Counts the kernel launches that the CUDA driver accepted, but for which CUPTI delivered no
/// device record. Graph launches do not count, because the number of their kernels is not known.
std::uint64_t launches_without_record(const journal::Scope& scope);

CaptureState capture_state(const journal::Scope& scope, const journal::Names& names,
                           settings::Detail detail, bool has_cupti = true);

constexpr const char* children_note =
    "the totals and the trace include child processes, which only the replay of a fault follows";

/// Whether other processes than the test process have used the GPU in this scope.
bool has_children(const CaptureState& state);

}  // namespace gpuharness::analysis
