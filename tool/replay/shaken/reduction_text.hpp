#pragma once

#include <variant>

#include "tool/replay/shaken/reduction.hpp"
#include "tool/results/result.hpp"

namespace gpuharness::replay {

/// Gives a finding if the reduction has shown a bug, and otherwise a remark on what it has shown.
std::variant<analysis::Finding, std::string> describe(const Reduction& reduction,
                                                      const results::Result& result);

}  // namespace gpuharness::replay
