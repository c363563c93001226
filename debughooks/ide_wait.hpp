#pragma once

#include <string>

#include "common/os/clock.hpp"

namespace gpuharness::debughooks {

/// Prints this process's pid and a VS Code configuration, and returns once a debugger has attached.
/// With no terminal it gives up after a multiple of `patience`, and returns false.
bool wait_for_ide(const std::string& description, os::Seconds patience);

}  // namespace gpuharness::debughooks
