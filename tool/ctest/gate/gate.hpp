#pragma once

#include <string>

#include "common/os/text.hpp"

/// Under `ctest -j`, CTest starts each test of an attached program through `gpuharness gate`. If
/// the test fails after it was refused GPU memory while other tests ran, the gate waits until none
/// does, and runs the test again. cmake/detail/ctest/sharing.cmake puts the gate in place.
namespace gpuharness::ctest {

/// The scripts give a test the variables with this prefix and one of these endings, because a
/// project may set the properties that they stand for at any time after it has added the test:
///
///   SKIP_CODE    The test's SKIP_RETURN_CODE.
///   NO_RERUN     The exit status does not show whether the test has passed.
///   NO_WAIT      A line of the gate's would change the test's verdict or its timeout.
///   NO_GPU       The test did not start CUDA last time, so it is taken to be in nobody's way.
///   NO_TIMEOUT   The test's timeout is lifted for a debugger's sake, and its supervisor keeps it.
constexpr const char* gate_variable_prefix = "GPUHARNESS_INTERNAL_GATE_";

/// The name of each file that a gate keeps in the run's notes begins with this.
constexpr const char* gate_note_prefix = "gate-";

/// `words` holds the test's key, its name and its command. The gate ends as the test's last run
/// did, so this does not return if a signal ended that.
int run_gate(const os::Strings& words);

}  // namespace gpuharness::ctest
