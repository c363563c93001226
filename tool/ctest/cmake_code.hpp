#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/os/text.hpp"

/// The tool and the scripts in cmake/detail/ctest talk to each other in CMake code: a call on each
/// line, with every argument quoted. Any text may be an argument, and is never evaluated.
namespace gpuharness::ctest {

struct Call {
  std::string command;
  os::Strings arguments;

  bool operator==(const Call&) const = default;
};

/// Returns the code of a call, with its line end.
std::string code_of(const Call& call);

/// Returns the code of a call that gets the value of a CMake variable before its other arguments.
std::string code_with_variable(const Call& call, std::string_view variable);

/// Joins items into one CMake list.
std::string cmake_list(const os::Strings& items);

/// Reads calls as cmake/detail/ctest/batches.cmake records them, in which a backslash only ever
/// protects the character after it. Throws std::runtime_error for any other code.
std::vector<Call> parse_calls(std::string_view code);

}  // namespace gpuharness::ctest
