#pragma once

#include "tool/analysis/measures.hpp"
#include "tool/results/store.hpp"

namespace gpuharness::results {

/// Reduces the attempts at one case, of which there must be one, to the measures that `gpuharness
/// diff` compares. Throws std::runtime_error if an attempt's line counts cannot be read.
analysis::Measures measure_case(const std::vector<Attempt>& attempts);

/// The models are sorted, and joined by commas.
std::string gpu_models_of(const Result& result);

}  // namespace gpuharness::results
