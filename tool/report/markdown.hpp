#pragma once

#include "tool/analysis/comparison.hpp"
#include "tool/results/catalogue.hpp"

namespace gpuharness::report {

/// For a CI job summary, so long lists are cut to stay far below GitHub's limit of 1 MiB.
/// `comparison` may be null.
std::string markdown(const results::Catalogue& catalogue, const analysis::Comparison* comparison);

}  // namespace gpuharness::report
