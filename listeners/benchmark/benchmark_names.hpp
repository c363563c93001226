#pragma once

#include <gpuharness/detail/runtime.hpp>
#include <string>

#include "common/os/text.hpp"

namespace gpuharness::listeners {

/// Finds a run's full name where the adapter could not learn it: in the program's listing, by
/// function, arguments and threads.
class BenchmarkNames {
 public:
  /// `repetitions` is for those whose name gives none.
  BenchmarkNames(os::Strings listed, std::uint64_t repetitions)
      : listed_(std::move(listed)), repetitions_(repetitions) {}

  /// Ask once for each run. With `same_run` it is asked again about the last one.
  std::string identify(const detail::BenchmarkRun& run, bool same_run = false);

 private:
  os::Strings listed_;
  std::uint64_t repetitions_;
  std::uint64_t equal_runs_ = 0;  ///< In a row, of the benchmark at the cursor.
  std::size_t cursor_ = 0;
  long long last_iterations_ = 0;
};

}  // namespace gpuharness::listeners
