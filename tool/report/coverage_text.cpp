#include "tool/report/coverage_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/os/library_code.hpp"
#include "tool/analysis/kernel_names.hpp"
#include "tool/report/terminal.hpp"

namespace gpuharness::report {
namespace {

/// Gives "14, 20-26". A range also spans the lines in it that have no machine code.
std::string lines_not_run(const inventory::CoveredFile& file) {
  constexpr std::size_t most_ranges = 8;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> ranges;
  bool is_open = false;
  for (const auto& [line, counts] : file.lines) {
    if (counts.hits == 0 && !is_open) ranges.emplace_back(line, line);
    is_open = counts.hits == 0;
    if (is_open) ranges.back().second = line;
  }
  os::Strings texts;
  for (const auto& [first, last] : ranges)
    texts.push_back(first == last ? std::to_string(first) : fmt::format("{}-{}", first, last));
  if (texts.size() > most_ranges) {
    texts.resize(most_ranges);
    texts.emplace_back("...");
  }
  return os::join(texts, ", ");
}

struct CoverageRow {
  std::size_t lines_run = 0;
  std::size_t lines = 0;
  std::size_t kernels_run = 0;
  std::size_t kernels = 0;

  /// The share is rounded down, so that 100% means every line.
  std::string text(const std::string& name) const {
    const std::size_t tenths = lines == 0 ? 0 : 1000 * lines_run / lines;
    return fmt::format("{:>5}.{}% {:>13} {:>11}  {}\n", tenths / 10, tenths % 10,
                       fmt::format("{}/{}", lines_run, lines),
                       kernels == 0 ? "-" : fmt::format("{}/{}", kernels_run, kernels), name);
  }
};

std::string use_text(const inventory::KernelUse& use, bool in_full) {
  constexpr std::size_t most_cases = 3;
  if (use.cases.empty()) return "never launched";
  const std::size_t named = in_full ? use.cases.size() : std::min(use.cases.size(), most_cases);
  std::string text =
      use.launches == 0 ? "run by a graph" : os::counted(use.launches, "launch", "launches");
  const char* separator = in_full ? "\n      " : " ";
  text += " in";
  auto title = use.cases.begin();
  for (std::size_t i = 0; i < named; ++i, ++title)
    text += (i == 0 || in_full ? "" : ",") + (separator + os::printable(*title));
  if (named < use.cases.size()) text += fmt::format(" and {} more", use.cases.size() - named);
  return text;
}

}  // namespace

std::string common_folder(const inventory::Coverage& coverage) {
  if (coverage.files.empty()) return {};
  const std::string& first = coverage.files.begin()->first;
  const std::string& last = coverage.files.rbegin()->first;
  const std::string shared(
      first.begin(), std::mismatch(first.begin(), first.end(), last.begin(), last.end()).first);
  return shared.substr(0, shared.rfind('/') + 1);
}

std::string coverage_table(const inventory::Coverage& coverage) {
  const std::string folder = common_folder(coverage);
  std::string text = fmt::format("{:>8} {:>13} {:>11}  file in {}, and lines not run\n", "covered",
                                 "lines", "kernels", os::printable(folder));
  CoverageRow all;
  for (const auto& [path, file] : coverage.files) {
    const CoverageRow row{file.lines_run(), file.lines.size(), file.kernels_run(), file.kernels()};
    const std::string missed = lines_not_run(file);
    text +=
        row.text(os::printable(path.substr(folder.size())) + (missed.empty() ? "" : ": " + missed));
    all = {all.lines_run + row.lines_run, all.lines + row.lines, all.kernels_run + row.kernels_run,
           all.kernels + row.kernels};
  }
  return text + all.text("total") + warning_lines(coverage.warnings);
}

std::string lcov_text(const inventory::Coverage& coverage) {
  std::string text;
  for (const auto& [path, file] : coverage.files) {
    text += "TN:\nSF:" + os::printable(path) + "\n";
    std::size_t functions_run = 0;
    for (const auto& [symbol, function] : file.functions)
      text += fmt::format("FN:{},{}\n", function.line, os::printable(symbol));
    for (const auto& [symbol, function] : file.functions) {
      text += fmt::format("FNDA:{},{}\n", function.hits, os::printable(symbol));
      functions_run += function.hits > 0 ? 1 : 0;
    }
    text += fmt::format("FNF:{}\nFNH:{}\n", file.functions.size(), functions_run);
    for (const auto& [line, counts] : file.lines)
      text += fmt::format("DA:{},{}\n", line, counts.hits);
    text += fmt::format("LF:{}\nLH:{}\nend_of_record\n", file.lines.size(), file.lines_run());
  }
  return text;
}

std::string kernel_list_text(const inventory::KernelList& list, const os::Strings& names,
                             bool in_full) {
  // The user's own templates come before the toolkit's.
  std::map<std::pair<bool, std::string>, os::Strings> by_template;
  for (const std::string& name : names) {
    std::string family = analysis::template_name(name);
    const bool is_toolkits = os::is_library_function({.function = family});
    by_template[{is_toolkits, std::move(family)}].push_back(name);
  }
  std::string text;
  std::size_t all_unused = 0;
  for (const auto& [family, kernels] : by_template) {
    const analysis::KernelLabels labels(kernels);
    std::size_t unused = 0;
    std::string rows;
    for (const std::string& name : kernels) {
      const inventory::KernelUse& use = list.kernels.at(name);
      unused += use.cases.empty() ? 1 : 0;
      const std::string label = in_full ? name : labels.signature_or_label(name);
      rows +=
          fmt::format("{}#{}  {}: {}\n", kernels.size() > 1 ? "  " : "", analysis::kernel_id(name),
                      os::printable(label.substr(0, label.rfind(" #"))), use_text(use, in_full));
    }
    if (kernels.size() > 1) {
      text += fmt::format("{}: {} of {} launched\n", os::printable(os::shorten(family.second, 200)),
                          kernels.size() - unused, kernels.size());
    }
    text += rows;
    all_unused += unused;
  }
  return text + warning_lines(list.warnings) +
         fmt::format("{}, {} never launched.\n", os::counted(names.size(), "kernel", "kernels"),
                     all_unused);
}

}  // namespace gpuharness::report
