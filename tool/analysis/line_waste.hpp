#pragma once

#include <optional>
#include <string>

#include "tool/analysis/line_profile.hpp"

/// Puts into words what a source line wastes, for the advice and for `gpuharness profile`.
namespace gpuharness::analysis {

/// Each gives nothing unless the line needs at least `least_factor` times the ideal.
std::optional<std::string> uncoalesced_text(const journal::Counts& line, double least_factor);
std::optional<std::string> bank_conflict_text(const journal::Counts& line, double least_factor);

/// How many threads of a warp were active on the line that had the most.
double fullest_warp(const CountedFunction& function);

/// The share of a function's threads that sat idle although its fullest warps show that they were
/// there. Blocks that do not fill their warps so count for nothing.
double idle_share(const CountedFunction& function);

constexpr const char* divergence_remedy = "give the threads of a warp the same path";

/// Gives "1,048,576".
std::string grouped_digits(std::uint64_t count);
/// Gives "8.0", with one decimal.
std::string one_decimal(double value);
/// Gives "62%" for 0.62.
std::string percent_text(double share);

}  // namespace gpuharness::analysis
