#pragma once

#include "tool/analysis/comparison.hpp"
#include "tool/results/catalogue.hpp"

namespace gpuharness::report {

/// Describes a run in Markdown, for the summary of a CI job. Long lists are cut off, to stay far
/// below GitHub's limit of 1 MiB. `comparison` may be null.
std::string markdown(const results::Catalogue& catalogue, const analysis::Comparison* comparison);

}  // namespace gpuharness::report
