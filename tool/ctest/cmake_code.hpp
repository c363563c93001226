#pragma once

#include <map>
#include <string>
#include <string_view>

#include "common/os/text.hpp"

/// The tool answers the scripts in cmake/detail/ctest in CMake code: a call on each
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

/// Splits a list as CMake does, which is not at an escaped semicolon or inside square brackets.
os::Strings items_of_cmake_list(std::string_view list);

/// Maps the name of each CMake variable to its value.
using CmakeVariables = std::map<std::string, std::string>;

/// Returns the code that sets the variables.
std::string code_of(const CmakeVariables& variables);

}  // namespace gpuharness::ctest
