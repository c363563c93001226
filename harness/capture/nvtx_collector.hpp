#pragma once

#include "harness/capture/capture.hpp"
#include "harness/intercept/pool_listener.hpp"

namespace gpuharness::capture::nvtx {

/// Makes this library the process's NVTX tool, so that the program's ranges, marks and names go
/// straight into the journal. Unlike CUPTI's NVTX records, they then survive a crash and need no
/// GPU. If the user has chosen another NVTX tool, it is left in place and the journal says so.
/// `journal` and `capture` must live to the end of the process.
void collect(journal::Writer& journal, const Capture& capture);

/// Makes the program's annotations of its memory pools reach `listener`, in the same way.
void follow_pools(journal::Writer& journal, intercept::PoolListener& listener);

}  // namespace gpuharness::capture::nvtx
