#pragma once

#include "common/settings/settings.hpp"
#include "tool/replay/values/history.hpp"
#include "tool/replay/values/store_text.hpp"

namespace gpuharness::replay {

constexpr const char* wrong_value_rule = "wrong-value";
constexpr const char* never_written_rule = "never-written";

inline bool is_explanation(const analysis::Finding& finding) {
  return finding.rule == wrong_value_rule || finding.rule == never_written_rule;
}

/// Tells an element's history as a finding. `is_one_of_two` says that the other side of the
/// assertion came from the device too, so that neither can be called the expected one.
analysis::Finding explain(const Operand& operand, const Element& element, const History& history,
                          bool is_one_of_two, StoreText& text, const settings::Settings& settings);

}  // namespace gpuharness::replay
