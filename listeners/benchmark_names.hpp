#pragma once

#include <gpuharness/detail/runtime.hpp>
#include <string>

#include "harness/os/text.hpp"

namespace gpuharness::listeners {

/// Finds a run's full name where the adapter could not learn it: in the program's listing, by
/// function, arguments and threads.
class BenchmarkNames {
 public:
  explicit BenchmarkNames(os::Strings listed = {}) : listed_(std::move(listed)) {}

  /// Ask once for each run. With `same_run` it is asked again about the last one.
  std::string identify(const detail::BenchmarkRun& run, bool same_run = false);

 private:
  os::Strings listed_;
  std::size_t cursor_ = 0;
  long long last_iterations_ = 0;
};

}  // namespace gpuharness::listeners
