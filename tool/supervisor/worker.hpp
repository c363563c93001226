#pragma once

#include <string>

#include "tool/supervisor/run_state.hpp"

namespace gpuharness::supervisor {

/// What a supervisor does besides if its test process is a worker, such as one of pytest-xdist.
class Worker {
 public:
  /// Call it before the process starts.
  explicit Worker(RunState& run);

  /// Tells the process that hands out the cases why the worker has ended in one, if it has.
  void report_end(const support::Exit& exit) const;

 private:
  RunState& run_;
  std::string last_failure_;
};

}  // namespace gpuharness::supervisor
