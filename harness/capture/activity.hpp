#pragma once

#include "harness/capture/cupti_library.hpp"

namespace gpuharness::capture {

/// Journals kernels, copies, memsets and allocations as CUPTI delivers them.
/// `cupti` must live to the end of the process. A second call does nothing.
/// Throws std::runtime_error.
void enable_activity(const Cupti& cupti);

/// Delivers every record now. Work that has not finished comes without times, and never again.
void flush_activity();

}  // namespace gpuharness::capture
