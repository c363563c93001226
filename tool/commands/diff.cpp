#include "tool/commands/commands.hpp"
#include "tool/report/differences.hpp"
#include "tool/results/baseline.hpp"
#include "tool/results/measures.hpp"

namespace gpuharness::commands {
namespace {

void update_baseline(const os::Path& file, const analysis::RunMeasures& old,
                     const analysis::RunMeasures& next, double tolerance, int console) {
  os::Strings unmeasured;
  for (const auto& [key, measures] : next) {
    if (!measures.obstacle.empty()) unmeasured.push_back(key.second + ": " + measures.obstacle);
  }
  if (unmeasured.size() == next.size()) {
    throw std::runtime_error(file.string() + " is not written, as no case can be measured" +
                             (next.empty() ? "" : "; " + unmeasured[0]));
  }
  const auto updated = results::updated_baseline(old, next, tolerance);
  const auto removed = std::count_if(
      old.begin(), old.end(), [&](const auto& entry) { return !next.contains(entry.first); });
  const os::Path real = weakly_canonical(absolute(file));
  create_directories(real.parent_path());
  os::write_file(real, results::baseline_text(updated));
  std::string text;
  for (const auto& line : unmeasured) text += "Not updated: " + os::printable(line) + "\n";
  text += "Wrote " + os::counted(updated.size(), "case", "cases") + " to " +
          os::printable(file.string());
  if (removed > 0)
    text += ", and removed " + std::to_string(removed) + " that the run does not have";
  os::write_all(console, text + ".\n");
}

}  // namespace

int diff(const DiffArguments& arguments, const Outputs& outputs) {
  const os::Path base_path = arguments.base;
  const double tolerance = arguments.tolerance_percent / 100;
  const bool base_is_run = is_directory(base_path);
  if (base_is_run && arguments.update) {
    throw std::runtime_error("--update rewrites a baseline file, but " + arguments.base +
                             " is a folder");
  }
  if (!exists(base_path) && !arguments.update) {
    throw std::runtime_error(arguments.base + " does not exist; --update creates a baseline");
  }
  results::Catalogue base_run;
  analysis::RunMeasures base;
  if (base_is_run) {
    base_run = read_results({base_path});
    base = results::measures_of(base_run);
  } else if (exists(base_path) && !(arguments.update && is_empty(base_path))) {
    base = results::read_baseline(base_path);
  }
  const results::Catalogue run =
      read_results({arguments.next.empty() ? default_folder() : os::Path(arguments.next)});
  const analysis::RunMeasures next = results::measures_of(run);
  const analysis::Comparison comparison = analysis::compare(base, next, tolerance);
  outputs.write(run, &comparison, base_is_run ? &base_run : nullptr);
  if (!arguments.update || !base.empty())
    os::write_all(outputs.console(), report::comparison_text(comparison));
  if (arguments.update) {
    if (!run.problems.empty())
      throw std::runtime_error(arguments.base + " is not written, as some results cannot be read");
    update_baseline(base_path, base, next, tolerance, outputs.console());
    return 0;
  }
  if (comparison.cases_with(analysis::Direction::worse) > 0) return 1;
  // A gate that has checked nothing, or has lost a file, must not look like one that passed.
  return comparison.compared == 0 || !run.problems.empty() || !base_run.problems.empty() ? 2 : 0;
}

}  // namespace gpuharness::commands
