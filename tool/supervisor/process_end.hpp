#pragma once

#include <string>

#include "tool/support/process.hpp"

namespace gpuharness::supervisor {

/// How one test process ended.
struct ProcessEnd {
  support::Exit exit;
  bool killed_by_supervisor = false;  ///< That happens after a fault, and at a deadline.
  /// The user or CTest sent the supervisor a signal, or the output pipe was closed.
  bool asked_to_end = false;
  bool resumable = false;  ///< It ended early, and a fresh process may take its place.

  /// Completes a sentence that begins with "the process".
  std::string describe() const {
    return killed_by_supervisor ? "had to be ended" : "ended with " + exit.describe();
  }
};

}  // namespace gpuharness::supervisor
