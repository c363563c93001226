#pragma once

#include "tool/results/result.hpp"

/// The program of a stored result may be linked against the library of another release. That
/// library could not read a replay request, and would run the case as usual: to no purpose, and for
/// ever if the case hangs. A supervisor needs no such check, since it has spoken with the program.
namespace gpuharness::replay {

/// Starts the program of `result` only as far as its greeting, which comes before its main(), and
/// throws protocol::VersionMismatch if that is of another release. Any other trouble with the
/// program is left for the replay to report. support::hold_signals() must have been called.
void require_same_release(const results::Result& result);

}  // namespace gpuharness::replay
