#pragma once

#include <string>
#include <string_view>

#include "tool/ctest/batches.hpp"

/// The tool's half of cmake/detail/ctest/batches.cmake. That script records the calls with which
/// discovery would have registered one target's tests. They are add_test, set_tests_properties, and
/// _gpuharness_not_selected after the add_test of a test that -R or -E leaves out. The answer
/// registers batches in their place, with the help of that script's functions.
namespace gpuharness::ctest {

/// Returns the CMake code to run in place of `recorded_calls`. Throws std::runtime_error if those
/// are not what discovery is known to write, and the script then runs them as they are.
std::string batch_script(std::string_view recorded_calls, const BatchOptions& options);

}  // namespace gpuharness::ctest
