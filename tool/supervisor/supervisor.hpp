#pragma once

#include <cstdint>

#include "tool/support/process.hpp"

/// The supervisor is the parent of a test process. It turns the process's journal into artifacts,
/// gives each case its verdict, and outlives faults, crashes and hangs, so that the run can go on.
namespace gpuharness::supervisor {

/// How a supervised run has ended.
struct Supervised {
  support::Exit exit;
  bool asked_to_end = false;
  bool greeted = false;  ///< A process of the command has started the harness for this supervisor.
  bool is_one_case = false;  ///< That process has no adapter.
  std::uint64_t cases_run = 0;

  /// Gives the exit code, or ends this process by the signal that ended the program.
  int end_as_program() const;
};

/// Runs a test program to its end, in further processes if a case ends one. With `inject` the
/// program need not be attached, because CUDA is made to load the harness into it.
Supervised supervise(support::Command command, bool inject = false);

}  // namespace gpuharness::supervisor
