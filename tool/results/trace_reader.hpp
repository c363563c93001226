#pragma once

#include <string>

#include "common/os/file.hpp"

namespace gpuharness::results {

/// Gives the bytes of a trace file as they are, gzipped or not, after checking that it is a whole
/// trace that gpuharness wrote. Throws std::runtime_error, which names the file, if it is not.
std::string read_trace_file(const os::Path& file);

}  // namespace gpuharness::results
