#pragma once

#include <string>

/// Checks the options that name a path. Each function expands a leading ~ and returns the path, or
/// throws std::runtime_error with the option's name.
namespace gpuharness::commands {

/// For --dir and --script. The empty text, which stands for an option's default, passes.
std::string existing_folder(const std::string& text);
std::string existing_script(const std::string& text);

/// For --against. The path is absolute, because a replay runs in the recorded working folder.
std::string existing_program(const std::string& text);

}  // namespace gpuharness::commands
