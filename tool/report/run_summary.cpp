#include "tool/report/run_summary.hpp"

#include <fmt/core.h>

#include "tool/report/markup.hpp"
#include "tool/report/overview.hpp"
#include "tool/report/terminal.hpp"
#include "tool/report/units.hpp"

namespace gpuharness::report {
namespace {

std::string summary_title(const results::Case& entry) {
  return terminal_text(entry.title(), 100) + (entry.earlier_run ? " (earlier run)" : "");
}

std::string summarise_failures(const Overview::Cases& cases) {
  constexpr std::size_t most_listed = 10;
  std::string text;
  for (std::size_t i = 0; i < std::min(cases.size(), most_listed); ++i) {
    const results::Case& entry = *cases[i];
    const bool has_namesake = std::ranges::any_of(cases, [&](const results::Case* other) {
      return other->id.program != entry.id.program && other->title() == entry.title();
    });
    const std::string program = has_namesake ? " in " + terminal_text(entry.id.program, 100) : "";
    text += fmt::format("  {}{} {}\n", summary_title(entry), program, status_text(entry));
    if (const std::string cause = cause_line(entry.shown().result()); !cause.empty())
      text += "    " + cause + "\n";
  }
  if (cases.size() > most_listed)
    text += fmt::format("  and {} more\n", cases.size() - most_listed);
  return text;
}

/// The heading stands to the left of the first case.
std::string summarise_ranking(const char* heading, const Overview::Cases& cases,
                              std::uint64_t analysis::Totals::*total,
                              std::string (*text_of)(std::uint64_t)) {
  std::string text;
  for (const auto* entry : cases) {
    text += fmt::format("{:<11}{:>9}  {}\n", text.empty() ? heading : "",
                        text_of(entry->shown().result().totals.*total), summary_title(*entry));
  }
  return text;
}

std::string summarise_incomplete_captures(const Overview& overview) {
  constexpr std::size_t most_reasons = 3;
  std::string text;
  std::size_t reasons = 0;
  std::size_t unlisted_cases = 0;
  for (const auto& [reason, cases] : overview.incomplete) {
    if (++reasons > most_reasons) {
      unlisted_cases += cases.size();
      continue;
    }
    text += "incomplete capture of " + summary_title(*cases[0]);
    if (cases.size() > 1) text += fmt::format(" and {} more", cases.size() - 1);
    text += ": " + terminal_text(reason, 200) + "\n";
  }
  if (unlisted_cases > 0) {
    text += fmt::format("incomplete capture of {} more, for other reasons\n", unlisted_cases);
  }
  return text;
}

/// One bug often shows in many cases.
std::string summarise_errors_by_line(const Overview& overview) {
  constexpr std::size_t most_listed = 20;
  std::string text;
  std::size_t lines = 0;
  for (const auto& [error, cases] : overview.errors_by_line) {
    if (++lines > most_listed) continue;
    text += terminal_text(error, 300) + ", in " + summary_title(*cases[0]);
    text += cases.size() > 1 ? fmt::format(" and {} more\n", cases.size() - 1) : "\n";
  }
  if (lines > most_listed)
    text += fmt::format("and errors at {} more lines\n", lines - most_listed);
  return text;
}

std::string summarise_findings(const Overview& overview) {
  if (overview.cases_with_finding.empty()) return {};
  os::Strings rules;
  for (const auto& [rule, cases] : overview.cases_with_finding) {
    rules.push_back(fmt::format("{} ({})", rule, cases));
  }
  return "findings: " + os::printable(os::join(rules, ", ")) + "\n";
}

}  // namespace

std::string run_summary(const results::Catalogue& catalogue) {
  using analysis::Totals;
  const Overview overview(catalogue);
  std::string text = os::printable(overview.headline) + "\n";
  text += summarise_failures(overview.went_wrong);
  text += summarise_ranking("slowest", overview.slowest, &Totals::gpu_ns, duration_text);
  text +=
      summarise_ranking("hungriest", overview.most_memory, &Totals::peak_device_bytes, bytes_text);
  text += summarise_incomplete_captures(overview);
  text += summarise_errors_by_line(overview);
  text += summarise_findings(overview);
  return text;
}

}  // namespace gpuharness::report
