#include "tool/report/differences.hpp"

#include <fmt/core.h>

#include <cmath>

#include "common/os/file.hpp"
#include "tool/analysis/kernel_metrics.hpp"
#include "tool/analysis/line_waste.hpp"
#include "tool/report/units.hpp"

namespace gpuharness::report {
namespace {

using analysis::Direction;

std::string code_clause(const analysis::Change& change) {
  if (!change.has_other_code) return {};
  return *change.has_other_code ? ", whose machine code has changed"
                                : ", whose machine code is the same";
}

std::string work_change_text(const analysis::Change& change) {
  const bool grew = change.after > change.before;
  const std::string amount =
      change.before == 0
          ? analysis::grouped_digits(change.size())
          : fmt::format("{:.1f}%", 100 * analysis::ratio_of(change.size(), change.before));
  std::string text =
      fmt::format("{} {} {} ({} -> {}) in {}{}", amount, grew ? "more" : "fewer",
                  change.policy->noun, analysis::grouped_digits(change.before),
                  analysis::grouped_digits(change.after), change.kernel_label, code_clause(change));
  os::Strings lines;
  for (const auto& [key, file, line, before, after] : change.lines) {
    const std::string counts = before
                                   ? "+" + analysis::grouped_digits(after - *before)
                                   : analysis::grouped_digits(after) + ", not listed in the base";
    lines.push_back(fmt::format("{}:{} ({})", os::Path(file).filename().string(), line, counts));
  }
  return lines.empty() ? text : text + "; at " + os::join(lines, ", ");
}

std::string time_change_text(const analysis::Change& change) {
  const double ratio = static_cast<double>(change.after) /
                       static_cast<double>(std::max<std::uint64_t>(change.before, 1));
  std::string text = fmt::format("{:.1f}% {} on the GPU ({} -> {})", std::abs(ratio - 1) * 100,
                                 ratio > 1 ? "slower" : "faster", duration_text(change.before),
                                 duration_text(change.after));
  if (!change.kernel) return text;
  return text + fmt::format(", chiefly in {} ({} -> {}){}", change.kernel_label,
                            duration_text(change.kernel_ns_before),
                            duration_text(change.kernel_ns_after), code_clause(change));
}

std::string metric_change_text(const analysis::Change& change) {
  const analysis::DiffPolicy& policy = *change.policy;
  const bool grew = change.after > change.before;
  const std::uint64_t amount = change.size();
  const char* fewer_or_less = change.unit == analysis::Unit::count ? "fewer" : "less";
  std::string text =
      fmt::format("{} {} {}", metric_text(amount, change.unit), grew ? "more" : fewer_or_less,
                  amount == 1 ? policy.singular : policy.noun);
  if (change.kernel) {
    text += fmt::format(" {} {}", policy.preposition, change.kernel_label);
  }
  std::string before = metric_text(change.before, change.unit);
  std::string after = metric_text(change.after, change.unit);
  // Two sizes that differ may be rounded to one text.
  if (before == after && change.unit == analysis::Unit::bytes) {
    before = analysis::grouped_digits(change.before) + " B";
    after = analysis::grouped_digits(change.after) + " B";
  }
  return text + fmt::format(" ({} -> {})", before, after);
}

/// Gives a note such as "7 cases are new: A, B, C, D, E, ...".
std::string note_on_cases(const std::vector<analysis::CaseId>& cases, const std::string& state) {
  constexpr std::size_t most_named = 5;
  os::Strings names;
  for (std::size_t i = 0; i < std::min(cases.size(), most_named); ++i) {
    names.push_back(os::shorten(cases[i].title(), 100));
  }
  if (cases.size() > most_named) names.emplace_back("...");
  return os::counted(cases.size(), "case is ", "cases are ") + state + ": " + os::join(names, ", ");
}

std::string note_on_idle_entry(const analysis::Allowance& entry) {
  os::Strings patterns;
  if (!entry.kernel_pattern.empty()) patterns.push_back("kernel " + entry.kernel_pattern);
  if (!entry.case_pattern.empty()) patterns.push_back("case " + entry.case_pattern);
  return fmt::format("an entry of \"{}\" matches nothing: there is no {}",
                     entry.ignores ? "ignore" : "tolerances",
                     patterns.empty() ? "case" : os::shorten(os::join(patterns, " in a "), 200));
}

/// Lists what differs between GPU models, as "times, registers and local memory".
std::string figures_tied_to_gpu_model() {
  os::Strings nouns{"times", "line counts"};
  for (const auto& metric : analysis::kernel_metrics()) {
    if (metric.diff && metric.diff->same_gpu_only) nouns.emplace_back(metric.diff->noun);
  }
  return os::join({nouns.begin(), nouns.end() - 1}, ", ") + " and " + nouns.back();
}

}  // namespace

std::string change_text(const analysis::Change& change) {
  using Kind = analysis::Change::Kind;
  const std::string doubt =
      change.why_unclear != nullptr ? std::string(", but ") + change.why_unclear : "";
  if (change.kind == Kind::gpu_time) return time_change_text(change) + doubt;
  if (change.kind == Kind::metric) return metric_change_text(change) + doubt;
  if (change.kind == Kind::work) return work_change_text(change) + doubt;
  return change.direction == Direction::worse ? "no longer passes" : "passes again";
}

os::Strings change_lines(const analysis::Comparison& comparison, Direction direction) {
  std::map<std::string, int> programs_by_case_name;
  for (const auto& [id, changes] : comparison.changed) ++programs_by_case_name[id.title()];
  os::Strings lines;
  for (const auto& [id, changes] : comparison.changed) {
    const bool is_ambiguous = programs_by_case_name[id.title()] > 1;
    const std::string name = is_ambiguous ? id.program + ":" + id.title() : id.title();
    for (const auto& change : changes) {
      if (change.direction == direction) lines.push_back(name + ": " + change_text(change));
    }
  }
  return lines;
}

os::Strings comparison_notes(const analysis::Comparison& comparison) {
  os::Strings notes;
  if (!comparison.added.empty()) notes.push_back(note_on_cases(comparison.added, "new"));
  if (!comparison.missing.empty()) {
    notes.push_back(note_on_cases(comparison.missing, "not in the new run"));
  }
  if (!comparison.sharing_an_entry.empty()) {
    notes.push_back(note_on_cases(comparison.sharing_an_entry, "not told apart in the base"));
  }
  std::map<std::string, std::vector<analysis::CaseId>> cases_by_reason;
  for (const auto& [id, reason] : comparison.not_compared) cases_by_reason[reason].push_back(id);
  for (const auto& [reason, cases] : cases_by_reason) {
    notes.push_back(note_on_cases(cases, "not compared (" + os::shorten(reason, 200) + ")"));
  }
  if (comparison.on_other_gpu > 0) {
    notes.push_back(fmt::format("{} ran on another GPU model, so {} are not compared",
                                os::counted(comparison.on_other_gpu, "case", "cases"),
                                figures_tied_to_gpu_model()));
  }
  if (comparison.counted_on_one_side > 0) {
    notes.push_back(os::counted(comparison.counted_on_one_side, "case has", "cases have") +
                    " line counts on one side only");
  }
  if (comparison.excused > 0) {
    notes.push_back("the baseline tolerates or ignores " +
                    os::counted(comparison.excused, "change", "changes"));
  }
  for (const auto& each : comparison.idle_allowances) notes.push_back(note_on_idle_entry(each));
  if (comparison.counted > 0) {
    notes.push_back(fmt::format("line counts are compared for {} of {}", comparison.counted,
                                os::counted(comparison.compared, "case", "cases")));
  } else if (comparison.timed + comparison.on_other_gpu < comparison.compared) {
    notes.push_back(fmt::format(
        "times are compared for {} of {}: that needs {} undisturbed repeats on each side",
        comparison.timed, os::counted(comparison.compared, "case", "cases"),
        analysis::fewest_repeats));
  }
  return notes;
}

std::string comparison_verdict(const analysis::Comparison& comparison) {
  if (comparison.compared == 0) return "No case could be compared";
  const std::size_t worse = comparison.cases_with(Direction::worse);
  const std::size_t better = comparison.cases_with(Direction::better);
  const std::string all = os::counted(comparison.compared, "case", "cases");
  std::string text =
      worse > 0 ? fmt::format("{} of {} regressed", worse, all) : "No regression in " + all;
  if (better > 0) text += fmt::format("; {} improved", better);
  return text;
}

std::string comparison_text(const analysis::Comparison& comparison) {
  std::string text;
  const auto add_section = [&](const std::string& heading, const os::Strings& lines) {
    if (!lines.empty()) text += heading + "\n";
    for (const auto& line : lines) text += "  " + os::printable(line) + "\n";
  };
  add_section("Regressions", change_lines(comparison, Direction::worse));
  add_section("Improvements", change_lines(comparison, Direction::better));
  add_section("Unclear", change_lines(comparison, Direction::unclear));
  add_section("Notes", comparison_notes(comparison));
  return text + comparison_verdict(comparison) + ".\n";
}

}  // namespace gpuharness::report
