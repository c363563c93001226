// `gpuharness diff`: compares a run with an earlier run or with a baseline file, and with --update
// rewrites that file.

#include "tool/commands/commands.hpp"
#include "tool/report/differences.hpp"
#include "tool/results/baseline.hpp"
#include "tool/results/measures.hpp"

namespace gpuharness::commands {
namespace {

/// One side of a comparison.
struct DiffSide {
  std::optional<results::Catalogue> run;  ///< A baseline file has measures but no run.
  analysis::RunMeasures measures;
  analysis::Allowances allowances;
  std::set<analysis::CaseId> failures_outside_cases;

  bool has_unreadable_results() const { return run && !run->problems.empty(); }
};

DiffSide read_run_to_diff(const os::Path& folder) {
  DiffSide side{.run = read_results({folder})};
  side.measures = results::measures_of(*side.run);
  side.failures_outside_cases = results::failures_outside_cases(*side.run);
  return side;
}

DiffSide read_base_to_diff(const DiffArguments& arguments) {
  const os::Path path = arguments.base;
  if (is_directory(path)) {
    if (!arguments.update) return read_run_to_diff(path);
    throw std::runtime_error("--update rewrites a baseline file, but " + arguments.base +
                             " is a folder");
  }
  if (!exists(path)) {
    if (arguments.update) return {};
    throw std::runtime_error(arguments.base + " does not exist; --update creates a baseline");
  }
  if (arguments.update && is_empty(path)) return {};
  results::Baseline baseline = results::read_baseline(path);
  return {.measures = std::move(baseline.cases), .allowances = std::move(baseline.allowances)};
}

void refuse_report_over_baseline(const std::string& base, const Outputs& outputs) {
  for (const std::string& report : {outputs.html, outputs.markdown, outputs.junit, outputs.sarif}) {
    if (report.empty() || report == "-") continue;
    // The paths are compared too, because a baseline that --update creates does not exist yet.
    std::error_code error;
    const os::Path path = weakly_canonical(std::filesystem::absolute(report), error);
    const bool has_same_path =
        !error && path == weakly_canonical(std::filesystem::absolute(base), error);
    if (has_same_path || std::filesystem::equivalent(report, base, error)) {
      throw std::runtime_error(report +
                               " is the base of the comparison; give the report another name");
    }
  }
}

/// A run with line counts and one without have different figures, so an update from the other kind
/// would turn off the checks that the baseline is for.
void refuse_other_kind_of_run(const std::string& file, const analysis::Comparison& comparison,
                              const DiffSide& base, const DiffSide& next) {
  for (const auto& [id, entry] : comparison.base_of) {
    const analysis::Measures& old = base.measures.at(entry);
    const analysis::Measures& now = next.measures.at(id);
    const bool drops_counts = old.work && !now.work && !now.kernels.empty();
    const bool drops_memory = now.work && !old.work && !old.launches_only;
    if (!drops_counts && !drops_memory) continue;
    throw std::runtime_error(file + " is not written, as it has " +
                             (drops_counts ? "line counts" : "copies and memory") + " for " +
                             id.title() +
                             " and the run has none; keep a separate baseline for runs with "
                             "GPUHARNESS_DETAIL=lines");
  }
}

/// Returns the text that tells the user what was written.
std::string update_baseline_file(const os::Path& file, const DiffSide& old,
                                 const analysis::RunMeasures& next, double tolerance,
                                 std::size_t removed) {
  os::Strings unmeasured;
  for (const auto& [id, measures] : next) {
    if (!measures.measured()) unmeasured.push_back(id.title() + ": " + measures.why_unmeasured);
  }
  if (unmeasured.size() == next.size()) {
    const std::string example = unmeasured.empty() ? "" : "; " + unmeasured[0];
    throw std::runtime_error(file.string() + " is not written, as no case can be measured" +
                             example);
  }
  const results::Baseline updated{results::updated_baseline(old.measures, next, tolerance),
                                  old.allowances};
  // If the file is a link, its target is replaced and the link stays.
  const os::Path target = weakly_canonical(absolute(file));
  create_directories(target.parent_path());
  os::write_file(target, results::baseline_text(updated));

  std::string text;
  for (const auto& line : unmeasured) text += "Not updated: " + os::printable(line) + "\n";
  text += "Wrote " + os::counted(updated.cases.size(), "case", "cases") + " to " +
          os::printable(file.string());
  if (removed > 0) {
    text += ", and removed " + std::to_string(removed) + " that the run does not have";
  }
  return text + ".\n";
}

int diff_exit_code(const analysis::Comparison& comparison, const DiffSide& base,
                   const DiffSide& next) {
  constexpr int regression = 1;
  constexpr int inconclusive = 2;
  if (comparison.cases_with(analysis::Direction::worse) > 0) return regression;
  // A CI gate that has checked nothing, or has lost a file, must not look like one that passed.
  if (comparison.compared == 0 || comparison.lost_counts > 0) return inconclusive;
  if (base.has_unreadable_results() || next.has_unreadable_results()) return inconclusive;
  return 0;
}

}  // namespace

int diff(const DiffArguments& arguments, const Outputs& outputs) {
  refuse_report_over_baseline(arguments.base, outputs);
  const double tolerance = arguments.tolerance_percent / 100;
  const DiffSide base = read_base_to_diff(arguments);
  const DiffSide next =
      read_run_to_diff(arguments.next.empty() ? default_folder() : os::Path(arguments.next));
  auto comparison = analysis::compare(base.measures, next.measures, tolerance, base.allowances);
  analysis::add_failures_outside_cases(base.failures_outside_cases, next.failures_outside_cases,
                                       comparison);

  outputs.write(*next.run, &comparison, base.run ? &*base.run : nullptr);
  const bool creates_baseline = arguments.update && base.measures.empty();
  if (!creates_baseline) os::write_all(outputs.console(), report::comparison_text(comparison));
  if (!arguments.update) return diff_exit_code(comparison, base, next);

  if (next.has_unreadable_results()) {
    throw std::runtime_error(arguments.base + " is not written, as some results cannot be read");
  }
  refuse_other_kind_of_run(arguments.base, comparison, base, next);
  os::write_all(outputs.console(), update_baseline_file(arguments.base, base, next.measures,
                                                        tolerance, comparison.missing.size()));
  return 0;
}

}  // namespace gpuharness::commands
