#pragma once

#include "harness/capture/capture.hpp"

namespace gpuharness::capture::nvtx {

/// Makes this library the process's NVTX tool, so that the program's ranges, marks and names go
/// straight into the journal. Unlike CUPTI's NVTX records, they then survive a crash and need no
/// GPU. If the user has chosen another NVTX tool, it is left in place and the journal says so.
/// `journal` and `capture` must live to the end of the process.
void collect(journal::Writer& journal, const Capture& capture);

}  // namespace gpuharness::capture::nvtx
