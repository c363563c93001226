#pragma once

#include <string_view>

#include "tool/ctest/project.hpp"

/// Under `ctest -R` the wrappers need not look at the tests that the pattern leaves out. That saves
/// most of the time that it takes to start one case among thousands.
namespace gpuharness::ctest {

/// Returns whether it is certain that no test will run whose name does not match -R.
bool runs_only_matching_tests(const CommandLine& command_line, const ProjectFolders& folders);

/// Returns whether CMake is sure to compile the regular expression. One that it rejects is fatal in
/// a script, while plain ctest only selects nothing.
bool is_plain_pattern(std::string_view pattern);

}  // namespace gpuharness::ctest
