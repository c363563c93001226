#include "tool/report/markdown.hpp"

#include <fmt/format.h>

#include "tool/report/differences.hpp"
#include "tool/report/markup.hpp"
#include "tool/report/overview.hpp"
#include "tool/report/terminal.hpp"
#include "tool/report/units.hpp"

namespace gpuharness::report {
namespace {

constexpr std::size_t most_items = 30;

std::string code_title(const results::Case& each) {
  return markdown_code(os::shorten(each.title(), 200)) + (each.earlier_run ? " (earlier run)" : "");
}

std::string more_than_shown(std::size_t count) {
  return count > most_items ? fmt::format("\nAnd {} more.\n", count - most_items) : "";
}

std::string lines_section(const char* heading, const os::Strings& lines) {
  if (lines.empty()) return {};
  std::string inside;
  for (std::size_t i = 0; i < std::min(lines.size(), most_items); ++i)
    inside += os::printable(os::shorten(lines[i], 500)) + "\n";
  return fmt::format("\n### {}\n\n{}{}", heading, markdown_block(inside),
                     more_than_shown(lines.size()));
}

std::string failures_section(const Overview::Cases& wrong) {
  std::string text = wrong.empty() ? "" : "\n### Failures\n";
  for (std::size_t i = 0; i < std::min(wrong.size(), most_items); ++i) {
    const auto& each = *wrong[i];
    text += fmt::format("\n{} **{}**\n\n{}", code_title(each), status_text(each),
                        markdown_block(os::shorten(os::trim(cause_lines(each.result())), 3000)));
  }
  return text + more_than_shown(wrong.size());
}

std::string table_section(const char* heading, const Overview::Cases& cases) {
  if (cases.empty()) return {};
  std::string text = fmt::format(
      "\n### {}\n\n| Case | GPU time | Kernels | Syncs | Copied | Peak memory "
      "|\n|---|--:|--:|--:|--:|--:|\n",
      heading);
  for (std::size_t i = 0; i < std::min(cases.size(), most_items); ++i) {
    const auto& result = cases[i]->result();
    const auto& totals = result.totals;
    const auto runs =
        std::max<std::uint64_t>(result.benchmark ? result.benchmark->iterations : 1, 1);
    text +=
        fmt::format("| {} | {} | {} | {} | {} | {} |\n", markdown_cell(code_title(*cases[i])),
                    duration_text(totals.gpu_ns / runs), totals.kernels / runs, totals.syncs / runs,
                    bytes_text(totals.copied_bytes / runs), bytes_text(totals.peak_device_bytes));
  }
  return text + more_than_shown(cases.size());
}

}  // namespace

std::string markdown(const results::Catalogue& catalogue, const analysis::Comparison* comparison) {
  const Overview overview(catalogue);
  std::string text = "## GPU tests\n\n" + markdown_code(overview.headline) + "\n";
  if (comparison != nullptr) {
    text += "\n**" + comparison_verdict(*comparison) + ".**\n";
    text += lines_section("Regressions", change_lines(*comparison, analysis::Direction::worse));
    text += lines_section("Improvements", change_lines(*comparison, analysis::Direction::better));
    text += lines_section("Unclear", change_lines(*comparison, analysis::Direction::unclear));
  }
  Overview::Cases benchmarks;
  for (const auto& each : catalogue.cases) {
    if (each.result().benchmark && !each.result().went_wrong()) benchmarks.push_back(&each);
  }
  os::Strings incomplete;
  for (const auto& [reason, cases] : overview.incomplete) {
    for (const auto* each : cases) incomplete.push_back(each->title() + ": " + reason);
  }
  os::Strings findings;
  for (const auto& [rule, cases] : overview.cases_with_finding)
    findings.push_back(rule + ": " + os::counted(cases, "case", "cases"));
  os::Strings notes = comparison != nullptr ? comparison_notes(*comparison) : os::Strings{};
  for (const auto& note : age_notes(catalogue)) notes.push_back(note);
  return text + failures_section(overview.wrong) + table_section("Slowest", overview.slowest) +
         table_section("Hungriest", overview.hungriest) +
         table_section("Benchmarks, per iteration", benchmarks) +
         lines_section("Findings", findings) + lines_section("Incomplete captures", incomplete) +
         lines_section("Unreadable files", catalogue.problems) + lines_section("Notes", notes);
}

}  // namespace gpuharness::report
