#pragma once

#include <optional>
#include <string>

#include "tool/replay/values/candidates.hpp"
#include "tool/replay/values/value_replays.hpp"

namespace gpuharness::replay {

/// The piece of device memory whose copy an assertion has rejected.
struct Element {
  trace::Place place;
  std::uint64_t step = 0;  ///< The step as of which the host received it.
  bool was_copied = false;
  bool is_alone = false;  ///< The host received little else with it, as it does a sum or a count.
  values::Format format = values::Format::int32;
  std::string bytes;
  std::optional<PrintedNumber> expected;
};

struct ElementSearch {
  /// It is set only if an experiment has shown that the assertion reads this element.
  std::optional<Element> element;
  bool had_candidates = false;
  /// Altering the candidates disturbed the case, so they are neither confirmed nor ruled out.
  bool is_inconclusive = false;
  bool is_computed = false;  ///< The printed value depends on several elements.
};

/// `survey` is the report of a replay that kept the handovers, and `operand` is from its message.
ElementSearch find_element(const RunTrace& run, const trace::Report& survey,
                           const Operand& operand);

}  // namespace gpuharness::replay
