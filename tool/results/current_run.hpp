#pragma once

#include <vector>

#include "tool/results/attempt_name.hpp"
#include "tool/results/store.hpp"

namespace gpuharness::results {

struct CurrentRun {
  std::vector<Attempt> attempts;  ///< Oldest first.
  os::Strings problems;
  std::size_t outdated = 0;
};

/// Reads those of one artifact folder's attempts that no later run has outdated. A run of the whole
/// suite outdates all before it; any other, the earlier runs of the same command. With `job`, all
/// but that run are outdated.
CurrentRun read_current_run(const std::vector<os::Path>& folders, const std::string& job);

}  // namespace gpuharness::results
