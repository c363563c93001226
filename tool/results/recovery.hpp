#pragma once

#include "common/os/file.hpp"

namespace gpuharness::results {

/// Makes the artifacts that killed supervisors left unmade under `root`, and says so. A journal
/// that cannot be turned into artifacts is named and left in place.
void recover(const os::Path& root);

}  // namespace gpuharness::results
