#pragma once

#include "tool/results/json.hpp"

namespace gpuharness::results {

/// Parses a file that a person may have edited, or that may be anything at all. Time and memory are
/// bounded, a repeated key is an error, and a whole number is one however it is written, as in 1.0.
/// Throws std::runtime_error.
Json parse_json(const std::string& text, const MemberTaker& take = {});

}  // namespace gpuharness::results
