#pragma once

#include "common/os/file.hpp"

/// A supervisor that is killed, for example at CTest's timeout, leaves its journal behind. The
/// commands that read an artifact folder first turn such journals into results.
namespace gpuharness::results {

/// Makes the missing artifacts of every abandoned journal under the artifact folder `root`, and
/// names each on standard error. A journal that cannot be recovered is named and left in place.
void recover(const os::Path& root);

}  // namespace gpuharness::results
