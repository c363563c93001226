#pragma once

#include <map>
#include <string>

#include "tool/ctest/run_facts.hpp"

/// Decides what ctest must do for the attached programs in one run. The plan is a set of CMake
/// variables, which cmake/detail/ctest/hooks.cmake sets and the scripts beside it read.
///
/// Every plan sets the environment variables of settings::CtestRun, and CTEST_RESOURCE_SPEC_FILE if
/// GPUs are shared. The others begin with `_gpuharness_`, and are there only if they apply:
///
///   programs                  The file names of the programs whose tests need any of the below.
///   lifted_timeout_<program>  The TIMEOUT that replaces that of each of the program's tests.
///   is_measured_<program>     The program's tests measure and claim GPU memory.
///   claim_<key>               The properties for the test whose need is in the file <key>.
///   unmeasured_claim          The properties for a test that has no such variable.
///   calls_file                The file for batches.cmake to write. Without it there are no
///   batches. include, exclude          The patterns of -R and -E. notes                     The
///   run's folder for temporary files. <purpose>_variable        The name of an environment
///   variable that the scripts give to tests.
namespace gpuharness::ctest {

/// Maps the name of each CMake variable to its value.
using RunPlan = std::map<std::string, std::string>;

RunPlan plan_run(const RunFacts& facts);

/// Returns the CMake code that sets the variables.
std::string code_of(const RunPlan& plan);

}  // namespace gpuharness::ctest
