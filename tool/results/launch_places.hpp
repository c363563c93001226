#pragma once

#include "common/os/clock.hpp"
#include "tool/results/call_stacks.hpp"

namespace gpuharness::results {

/// Finds the host lines of the launches that the results of one test process list.
class LaunchPlaces {
 public:
  explicit LaunchPlaces(CallStacks& stacks) : stacks_(stacks) {}

  /// Adds the lines to `result.last_launches`. This runs addr2line, which is slow on a large
  /// program, so it does nothing for a case that passed, or once it has taken 10 s in all.
  void add_to(Result& result, const journal::Names& names);

 private:
  CallStacks& stacks_;
  os::Seconds time_taken_{0};
};

/// Places a launch at the user's call in `stack`, if that has a line. `case_file` is where the case
/// is defined.
void place_launch(analysis::LaunchNote& launch, const os::Stack& stack,
                  const std::string& case_file);

}  // namespace gpuharness::results
