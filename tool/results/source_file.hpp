#pragma once

#include "common/os/file.hpp"
#include "common/os/text.hpp"

namespace gpuharness::results {

/// Gives the lines of a C, C++ or CUDA file, each cut to 200 bytes. It gives none for a file of
/// another kind, which might hold secrets, nor for one that cannot be read.
os::Strings source_lines(const os::Path& file);

}  // namespace gpuharness::results
