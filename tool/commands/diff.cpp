// `gpuharness diff`: compares a run with an earlier run or with a baseline file, and with --update
// rewrites that file.

#include "tool/commands/commands.hpp"
#include "tool/report/differences.hpp"
#include "tool/results/baseline.hpp"
#include "tool/results/compared_run.hpp"

namespace gpuharness::commands {
namespace {

/// One side of a comparison: a run, or else a baseline file, which may have yet to be created.
class DiffSide {
 public:
  explicit DiffSide(const os::Path& folder) : catalogue_(read_results({folder})) {
    run_.emplace(catalogue_);
  }
  explicit DiffSide(results::Baseline baseline) : baseline_(std::move(baseline)) {}
  DiffSide(const DiffSide&) = delete;
  DiffSide& operator=(const DiffSide&) = delete;

  const results::ComparedRun* run() const { return run_ ? &*run_ : nullptr; }
  const results::Baseline& baseline() const { return baseline_; }
  bool has_unreadable_results() const { return !catalogue_.problems.empty(); }

  const analysis::MeasureSource& measures() const {
    if (run_) return *run_;
    return baseline_.cases;
  }

  std::set<analysis::CaseId> failures_outside_cases() const {
    return run_ ? run_->failures_outside_cases() : std::set<analysis::CaseId>();
  }

 private:
  results::Catalogue catalogue_;
  std::optional<results::ComparedRun> run_;
  results::Baseline baseline_;
};

DiffSide read_base_to_diff(const DiffArguments& arguments) {
  const os::Path path = arguments.base;
  if (is_directory(path)) {
    if (!arguments.update) return DiffSide(path);
    throw std::runtime_error("--update rewrites a baseline file, but " + arguments.base +
                             " is a folder");
  }
  if (!exists(path) && !arguments.update)
    throw std::runtime_error(arguments.base + " does not exist; --update creates a baseline");
  const bool is_new = arguments.update && (!exists(path) || is_empty(path));
  return DiffSide(is_new ? results::Baseline() : results::read_baseline(path));
}

void refuse_report_over_baseline(const std::string& base, const Outputs& outputs) {
  for (const std::string& report : outputs.files()) {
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
                              const analysis::RunMeasures& base,
                              const analysis::RunMeasures& next) {
  for (const auto& [id, now] : next) {
    const auto entry = comparison.entry_in_base(id);
    if (!entry) continue;
    const analysis::Measures& old = base.at(*entry);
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
std::string update_baseline_file(const os::Path& file, const results::Baseline& old,
                                 const analysis::MeasureSource& run, double tolerance,
                                 const analysis::Comparison& comparison) {
  results::Baseline updated{.allowances = old.allowances};
  os::Strings unmeasured;
  std::size_t cases = 0;
  analysis::for_each_part(old.cases, run, [&](const auto& base, const auto& next) {
    refuse_other_kind_of_run(file, comparison, base, next);
    cases += next.size();
    for (const auto& [id, measures] : next) {
      if (!measures.measured()) unmeasured.push_back(id.title() + ": " + measures.why_unmeasured);
    }
    for (const auto& [id, measures] : results::updated_baseline(base, next, tolerance))
      updated.cases.add(id, measures);
  });
  if (unmeasured.size() == cases) {
    const std::string example = unmeasured.empty() ? "" : "; " + unmeasured[0];
    throw std::runtime_error(file.string() + " is not written, as no case can be measured" +
                             example);
  }
  // If the file is a link, its target is replaced and the link stays.
  const os::Path target = weakly_canonical(absolute(file));
  create_directories(target.parent_path());
  results::write_baseline(target, updated);

  std::string text;
  for (const auto& line : unmeasured) text += "Not updated: " + os::printable(line) + "\n";
  text += "Wrote " + os::counted(updated.cases.size(), "case", "cases") + " to " +
          os::printable(file.string());
  if (const std::size_t removed = comparison.missing.size(); removed > 0)
    text += ", and removed " + std::to_string(removed) + " that the run does not have";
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
  const DiffSide next(arguments.next.empty() ? default_folder() : os::Path(arguments.next));
  auto comparison =
      analysis::compare(base.measures(), next.measures(), tolerance, base.baseline().allowances);
  analysis::add_failures_outside_cases(base.failures_outside_cases(), next.failures_outside_cases(),
                                       comparison);

  const report::PageDiff shown{comparison, *next.run(), base.run()};
  outputs.write(next.run()->catalogue(), &shown);
  const bool creates_baseline = arguments.update && base.baseline().cases.size() == 0;
  if (!creates_baseline) os::write_all(outputs.console(), report::comparison_text(comparison));
  if (!arguments.update) return diff_exit_code(comparison, base, next);

  if (next.has_unreadable_results()) {
    throw std::runtime_error(arguments.base + " is not written, as some results cannot be read");
  }
  os::write_all(outputs.console(), update_baseline_file(arguments.base, base.baseline(),
                                                        next.measures(), tolerance, comparison));
  return 0;
}

}  // namespace gpuharness::commands
