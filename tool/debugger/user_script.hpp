#pragma once

#include <string>

#include "common/os/file.hpp"

namespace gpuharness::debugger {

/// Reads a file of debugger commands, less the byte order mark and the carriage returns that some
/// editors add and gdb does not accept. Throws std::runtime_error if it is not UTF-8 text.
std::string read_user_script(const os::Path& file);

}  // namespace gpuharness::debugger
