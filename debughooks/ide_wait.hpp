#pragma once

#include <string>

#include "common/os/clock.hpp"

namespace gpuharness::debughooks {

/// Prints this process's pid and a VS Code configuration, and returns once a debugger has attached.
/// Without a terminal nobody may be watching, so it then gives up after six times `wait_limit`,
/// and returns false.
bool wait_for_ide(const std::string& description, os::Seconds wait_limit);

}  // namespace gpuharness::debughooks
