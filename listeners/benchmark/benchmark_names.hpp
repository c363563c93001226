#pragma once

#include <gpuharness/adapter.h>

#include <string>

#include "common/os/text.hpp"

namespace gpuharness::listeners {

/// Finds the full name of a running benchmark when the adapter could not learn it. It looks in the
/// program's listing for a name with the same function, arguments and number of threads.
class BenchmarkNames {
 public:
  /// `repetitions` applies to the benchmarks whose names do not say how often they are repeated.
  BenchmarkNames(os::Strings listed, std::uint64_t repetitions)
      : listed_(std::move(listed)), repetitions_(repetitions) {}

  /// Call it once for each run of a loop, in order. Set `same_run` to ask about the last run again.
  std::string identify(const gpuharness_benchmark_run& run, bool same_run = false);

 private:
  bool may_continue_current(long long iterations, bool same_run) const;

  os::Strings listed_;
  std::uint64_t repetitions_;
  std::size_t cursor_ = 0;  ///< The listed benchmark that ran last.
  /// How many runs in a row that benchmark has had with the same number of iterations.
  std::uint64_t equal_runs_ = 0;
  long long last_iterations_ = 0;
};

}  // namespace gpuharness::listeners
