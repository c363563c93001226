#pragma once

#include "common/os/file.hpp"

namespace gpuharness::replay {

/// Whether `file` is an executable into which an adapter has been linked. It reads the file's
/// dynamic symbols and never runs it. A file that cannot be read is not attached.
bool is_attached_program(const os::Path& file);

}  // namespace gpuharness::replay
