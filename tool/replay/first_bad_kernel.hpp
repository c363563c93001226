#pragma once

#include "tool/results/store.hpp"

namespace gpuharness::replay {

/// Replays a case that gave a wrong result, with a look at device memory after each launch. Saves
/// the findings `first-nan` and `first-divergence` as they apply, and returns what there is to say
/// besides. Throws std::runtime_error.
os::Strings find_first_bad_kernel(results::Attempt& attempt, const settings::Settings& settings);

/// The finding of those two that names the earlier launch; null if there is neither.
const analysis::Finding* first_bad_kernel(const results::Result& result);

/// Whether a finding is one of those that find_first_bad_kernel adds.
inline bool names_first_bad(const analysis::Finding& finding) {
  return finding.rule.starts_with("first-");
}

}  // namespace gpuharness::replay
