#pragma once

#include "tool/ctest/batch_plan.hpp"
#include "tool/ctest/cmake_code.hpp"
#include "tool/ctest/run_facts.hpp"

/// Decides what ctest must do for the attached programs in one run. The plan is a set of CMake
/// variables, which cmake/detail/ctest/hooks.cmake sets and the scripts beside it read.
///
/// Every plan sets the environment variables of settings::CtestRun, and CTEST_RESOURCE_SPEC_FILE
/// and those of plan_gates() if GPUs are shared. The others begin with `_gpuharness_`, and are
/// there only if they apply:
///
///   notice                    Lines to print for the user.
///   wraps                     Some tests need the wrappers, which read all of the below.
///   is_wrapped_<program>      The tests of the program with this real path are among those.
///   lifted_timeout_<program>  The TIMEOUT that replaces that of each of the program's tests.
///   wants_notices_<program>   The user is to be told if a test's timeout is left to CTest.
///   default_timeout           That of a test without a TIMEOUT. It is absent if it is not known.
///   is_harmless_<property>    A supervisor may keep the timeout of a test with this property. The
///                             name may end in =<value>, if that holds for one value only.
///   is_measured_<program>     The program's tests measure and claim GPU memory.
///   starts_alone_<program>    Its tests claim all GPUs until they have been measured.
///   claim_<key>               The properties for the test whose need is in the file <key>.
///   unmeasured_claim          The properties for a test that has no such variable.
///   batch_of_<test>           The number of the batch that replaces the test.
///   begins_batch_<test>       The test is the first that its batch replaces.
///   batch_program_<number>    The first word of the command of the batch and of its cases.
///   batch_code_<number>       The code that registers the batch.
///   include, exclude          The patterns of -R and -E.
///   runs_only_included        No test will run whose name does not match -R.
///   notes                     The run's folder for temporary files.
///   attached_tests            The file that is to list the tests of wrapped programs.
///   <purpose>_variable        The name of an environment variable that the scripts give to tests.
namespace gpuharness::ctest {

using RunPlan = CmakeVariables;

RunPlan plan_run(const RunFacts& facts, const BatchPlan& batch_plan = {});

}  // namespace gpuharness::ctest
