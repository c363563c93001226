#include "tool/report/markdown.hpp"

#include <fmt/core.h>

#include <set>

#include "tool/report/differences.hpp"
#include "tool/report/markup.hpp"
#include "tool/report/overview.hpp"
#include "tool/report/terminal.hpp"
#include "tool/report/units.hpp"

namespace gpuharness::report {
namespace {

constexpr std::size_t most_items_in_section = 30;

std::size_t items_shown(std::size_t count) { return std::min(count, most_items_in_section); }

std::string note_on_hidden_items(std::size_t count) {
  if (count <= most_items_in_section) return {};
  return fmt::format("\nAnd {} more.\n", count - most_items_in_section);
}

std::string markdown_title(const results::Case& entry) {
  return markdown_code(os::shorten(entry.title(), 200)) +
         (entry.earlier_run ? " (earlier run)" : "");
}

std::string line_of_commits(const Overview& overview) {
  std::set<std::string> commits;
  for (const std::string& commit : overview.commits)
    commits.insert(markdown_code(commit.substr(0, 12)));
  if (commits.empty()) return {};
  return "Tested at " + os::join({commits.begin(), commits.end()}, ", ") + ".\n";
}

// Each function for a section gives an empty text if the section would have no items.

std::string section_of_lines(const char* heading, const os::Strings& lines) {
  if (lines.empty()) return {};
  std::string content;
  for (std::size_t i = 0; i < items_shown(lines.size()); ++i) {
    content += terminal_text(lines[i], 500) + "\n";
  }
  return fmt::format("\n### {}\n\n{}{}", heading, markdown_block(content),
                     note_on_hidden_items(lines.size()));
}

std::string section_of_failures(const Overview::Cases& cases) {
  if (cases.empty()) return {};
  std::string text = "\n### Failures\n";
  for (std::size_t i = 0; i < items_shown(cases.size()); ++i) {
    const results::Case& entry = *cases[i];
    const std::string causes = os::shorten(os::trim(cause_lines(entry.shown().result())), 3000);
    text += fmt::format("\n{} **{}**\n\n{}", markdown_title(entry), status_text(entry),
                        markdown_block(causes));
  }
  return text + note_on_hidden_items(cases.size());
}

std::string section_of_totals(const char* heading, const Overview::Cases& cases) {
  if (cases.empty()) return {};
  std::string text = fmt::format("\n### {}\n\n", heading);
  text += "| Case | GPU time | Kernels | Syncs | Copied | Peak memory |\n";
  text += "|---|--:|--:|--:|--:|--:|\n";
  for (std::size_t i = 0; i < items_shown(cases.size()); ++i) {
    const results::Result result = cases[i]->shown().result();
    const analysis::Totals& totals = result.totals;
    const std::uint64_t iterations = result.iterations();
    text +=
        fmt::format("| {} | {} | {} | {} | {} | {} |\n", markdown_cell(markdown_title(*cases[i])),
                    duration_text(totals.gpu_ns / iterations), totals.kernels / iterations,
                    totals.syncs / iterations, bytes_text(totals.copied_bytes / iterations),
                    bytes_text(totals.peak_device_bytes));
  }
  return text + note_on_hidden_items(cases.size());
}

std::string section_of_benchmarks(const results::Catalogue& catalogue) {
  Overview::Cases benchmarks;
  for (const auto& entry : catalogue.cases) {
    if (entry.shown().is_benchmark() && !entry.shown().went_wrong()) benchmarks.push_back(&entry);
  }
  return section_of_totals("Benchmarks, per iteration", benchmarks);
}

std::string section_of_findings(const Overview& overview) {
  os::Strings lines;
  for (const auto& [rule, cases] : overview.cases_with_finding) {
    lines.push_back(rule + ": " + os::counted(cases, "case", "cases"));
  }
  return section_of_lines("Findings", lines);
}

std::string section_of_incomplete_captures(const Overview& overview) {
  os::Strings lines;
  for (const auto& [reason, cases] : overview.incomplete) {
    for (const auto* entry : cases) lines.push_back(entry->title() + ": " + reason);
  }
  return section_of_lines("Incomplete captures", lines);
}

std::string sections_of_changes(const analysis::Comparison& comparison) {
  using analysis::Direction;
  return "\n**" + comparison_verdict(comparison) + ".**\n" +
         section_of_lines("Regressions", change_lines(comparison, Direction::worse)) +
         section_of_lines("Improvements", change_lines(comparison, Direction::better)) +
         section_of_lines("Unclear", change_lines(comparison, Direction::unclear));
}

}  // namespace

std::string markdown(const results::Catalogue& catalogue, const analysis::Comparison* comparison) {
  const Overview overview(catalogue);
  os::Strings notes = comparison != nullptr ? comparison_notes(*comparison) : os::Strings{};
  for (const auto& note : age_notes(catalogue)) notes.push_back(note);

  std::string text = "## GPU tests\n\n" + markdown_code(overview.headline) + "\n";
  text += line_of_commits(overview);
  if (comparison != nullptr) text += sections_of_changes(*comparison);
  text += section_of_failures(overview.went_wrong);
  text += section_of_totals("Slowest", overview.slowest);
  text += section_of_totals("Hungriest", overview.most_memory);
  text += section_of_benchmarks(catalogue);
  text += section_of_findings(overview);
  text += section_of_incomplete_captures(overview);
  text += section_of_lines("Unreadable files", catalogue.problems);
  text += section_of_lines("Notes", notes);
  return text;
}

}  // namespace gpuharness::report
