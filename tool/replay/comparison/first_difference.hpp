#pragma once

#include <functional>

#include "tool/analysis/findings.hpp"
#include "tool/replay/comparison/launch_difference.hpp"

namespace gpuharness::replay::comparison {

constexpr const char* first_difference_rule = "first-difference";

struct FirstDifference {
  /// It has no `file` and `line` yet. If no output differs, it names the first launch that the good
  /// build does not make, if there is one.
  std::optional<analysis::Finding> finding;
  std::optional<Difference> element;
  os::Strings remarks;  ///< They say what was passed over, and why there is no finding.
};

/// Walks through the launches of both builds until their output differs. It calls `on_launch` for
/// each launch that it compares.
FirstDifference find_first_difference(const Build& failing, const Build& good,
                                      std::optional<double> tolerance,
                                      const std::function<void()>& on_launch = {});

}  // namespace gpuharness::replay::comparison
