#include "tool/replay/values/explanation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace gpuharness::replay {
namespace {

using WriteKind = trace::Write::Kind;

bool is_launch(const Stay& stay) { return stay.write.kind == WriteKind::launch; }

/// A kernel that moves values may itself be at fault, by taking the wrong one. That is likely only
/// if the right one was there to take, and the kernel is not wholly a library's.
bool may_have_taken_wrong_element(const Stay& stay) {
  if (!stay.moved_from || stay.moved_from->has_same_index || !stay.moved_from->expected_at)
    return false;
  const trace::StoreSite* site = deciding_store(stay.write).site;
  return site == nullptr || site->frames.empty() || site->users_code.line != 0;
}

bool is_left_out(const History& history, std::size_t stay) {
  return history.omission && history.omission->is_unwritten && history.omission->stay == stay;
}

/// The index of the stay that the finding is about.
std::size_t main_stay(const History& history) {
  const auto& stays = history.stays;
  for (std::size_t i = 0; i < stays.size(); ++i) {
    if (may_have_taken_wrong_element(stays[i]) || is_left_out(history, i)) return i;
  }
  const auto earliest = std::find_if(stays.rbegin(), stays.rend(), is_launch);
  if (earliest != stays.rend()) return stays.rend() - earliest - 1;
  // Of the places that no kernel wrote, the one that launches could have written is of most use.
  const auto on_device =
      std::find_if(stays.begin(), stays.end(), [](const Stay& stay) { return stay.saw_launches; });
  return on_device != stays.end() ? on_device - stays.begin() : stays.size() - 1;
}

std::string times_text(std::size_t count) {
  return count == 1 ? "once" : count == 2 ? "twice" : fmt::format("{} times", count);
}

class Narrator {
 public:
  Narrator(const Operand& operand, const Element& element, const History& history, StoreText& text)
      : operand_(operand), element_(element), history_(history), text_(text) {}

  std::string comparison(bool is_one_of_two) const {
    const std::string value = own_value();
    const std::string other = element_.expected ? shown(*element_.expected) : operand_.expectation;
    if (is_one_of_two)
      return fmt::format("The {} side was {}", operand_.side == 0 ? "left" : "right", value);
    return other.empty() ? "Got " + value : fmt::format("Expected {}, got {}", other, value);
  }

  void tell(analysis::Finding& finding) {
    const std::size_t main = main_stay(history_);
    const Stay& stay = history_.stays[main];
    finding.element = index_of(stay.place.offset);
    finding.message += ": " + element_text(stay);
    if (is_launch(stay) && !is_left_out(history_, main)) {
      tell_writer(main, finding);
    } else {
      tell_omission(main, finding);
    }
    for (std::size_t i = main; i-- > 0;) {
      if (is_launch(history_.stays[i])) finding.details.push_back(move_text(history_.stays[i]));
    }
  }

 private:
  std::uint64_t element_bytes() const {
    return std::max(operand_.object_bytes, element_.bytes.size());
  }
  std::uint64_t index_of(std::uint64_t offset) const { return offset / element_bytes(); }

  std::string own_value() const {
    if (operand_.value && !values::is_floating(element_.format)) return operand_.value->text;
    return values::number_text(values::read_number(element_.bytes.data(), element_.format),
                               element_.format);
  }

  /// EXPECT_NEAR prints a float with the 17 digits of a double.
  std::string shown(const PrintedNumber& number) const {
    if (!values::is_floating(element_.format)) return number.text;
    const bool is_float =
        std::fabs(static_cast<float>(number.value) - number.value) <= number.rounding &&
        element_.format != values::Format::float64;
    return values::number_text(number.value,
                               is_float ? values::Format::float32 : values::Format::float64);
  }

  std::string element_text(const Stay& stay) {
    const std::string call = text_.at_call(stay.allocation_stack);
    std::string text = fmt::format("element {} of ", index_of(stay.place.offset));
    if (history_.byte || element_bytes() > element_.bytes.size())
      text = fmt::format("byte {} of {}", stay.place.offset % element_bytes(), text);
    if (!stay.variable.empty()) return text + "the variable " + os::demangle(stay.variable);
    return text + (call.empty() ? fmt::format("allocation {}", stay.place.allocation)
                                : "the buffer allocated" + call);
  }

  std::string move_text(const Stay& stay) {
    const std::string launch = text_.launch_and_line(stay.write);
    const bool is_in_place = stay.moved_from &&
                             stay.moved_from->place.allocation == stay.place.allocation &&
                             stay.moved_from->place.offset == stay.place.offset;
    return is_in_place ? "then stored back unchanged by " + launch
                       : fmt::format("then moved by {}, to {}", launch, element_text(stay));
  }

  /// Counts the copies after the stay at `index`, the one to the host included.
  std::string copies_after(std::size_t index) const {
    std::size_t count = element_.was_copied ? 1 : 0;
    for (std::size_t i = 0; i < index; ++i) {
      const trace::Write& write = history_.stays[i].write;
      if (write.kind == WriteKind::copy) count += write.source_step == write.step ? 1 : 2;
    }
    return count == 0 ? "" : ", then copied " + times_text(count);
  }

  /// Completes "it holds ...".
  std::string content_text(const trace::Write& write) {
    switch (write.kind) {
      case WriteKind::allocation:
        return "what was there from the start";
      case WriteKind::launch:
        return "what was written by " + text_.launch_and_line(write);
      case WriteKind::copy:
        return "what the copy" + text_.at_call(write.stack) + " put there";
      case WriteKind::memset:
        return "what the memset" + text_.at_call(write.stack) + " put there";
      case WriteKind::between_steps:
        break;
    }
    return "what was put there outside any launch or copy, as the host can do";
  }

  std::string omission_text() {
    const Gap& gap = history_.omission->gap;
    const std::uint64_t first = index_of(gap.begin);
    const std::uint64_t last = index_of(gap.end - 1);
    return fmt::format("{}, wrote element {} but left out {}{}",
                       text_.launch_and_line(history_.omission->write), index_of(gap.neighbour),
                       gap.may_be_wider ? "at least " : "",
                       first == last ? fmt::format("element {}", first)
                                     : fmt::format("elements {} to {}", first, last));
  }

  void tell_writer(std::size_t main, analysis::Finding& finding) {
    const Stay& stay = history_.stays[main];
    os::Strings& lines = finding.details;
    text_.place_finding(stay.write, finding);
    lines.push_back("written by " + text_.launch_and_line(stay.write) +
                    StoreText::threads(stay.write) + copies_after(main));
    for (auto& remark : text_.remarks(stay.write, stay.why_no_stores))
      lines.push_back(std::move(remark));
    if (stay.last_change && !stay.moved_from)
      lines.push_back("the element had that value already, from " +
                      text_.launch_and_line(*stay.last_change));
    if (stay.moved_from && main + 1 < history_.stays.size()) {
      lines.push_back("that launch took the value from " + element_text(history_.stays[main + 1]));
      if (const auto expected_at = stay.moved_from->expected_at)
        lines.back() +=
            fmt::format(", where element {} has the expected one", index_of(*expected_at));
      const Stay& origin = history_.stays.back();
      lines.push_back("it began as " + content_text(origin.write));
    }
    if (history_.omission && history_.omission->stay <= main) {
      lines.push_back("afterwards " + omission_text());
      if (history_.omission->stay < main) lines.back() += ", in a copy of the buffer";
    }
  }

  void tell_omission(std::size_t main, analysis::Finding& finding) {
    const trace::Write& write = history_.stays[main].write;
    finding.rule = never_written_rule;
    finding.details.push_back(write.kind == WriteKind::launch
                                  ? "written by no kernel since the buffer was filled by " +
                                        text_.launch_and_line(write)
                                  : "written by no kernel: it holds " + content_text(write));
    if (!is_left_out(history_, main)) return;
    finding.details.push_back(omission_text());
    text_.place_finding(history_.omission->write, finding);
    finding.block = finding.thread = "";
  }

  const Operand& operand_;
  const Element& element_;
  const History& history_;
  StoreText& text_;
};

}  // namespace

analysis::Finding explain(const Operand& operand, const Element& element, const History& history,
                          bool is_one_of_two, StoreText& text, const settings::Settings& settings) {
  Narrator narrator(operand, element, history, text);
  analysis::Finding finding{
      .rule = wrong_value_rule, .message = narrator.comparison(is_one_of_two), .confirmed = true};
  if (history.stays.empty()) {
    finding.message += ", which came from the device";
    finding.details.push_back("its writer is not known: " + history.why_incomplete);
    return finding;
  }
  narrator.tell(finding);
  if (!history.why_incomplete.empty())
    finding.details.push_back("it was not followed further: " + history.why_incomplete);
  const bool may_be_summary =
      element.is_alone && finding.element == 0 && finding.rule == wrong_value_rule;
  if (may_be_summary || (!finding.kernel.empty() && settings.is_helper_kernel(finding.kernel))) {
    finding.details.emplace_back(
        "if this is a sum or a verdict on other results, `gpuharness triage --against` finds the "
        "first launch that differs from a good build");
  }
  return finding;
}

}  // namespace gpuharness::replay
