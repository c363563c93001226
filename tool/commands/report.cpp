// `gpuharness report`: prints the summary of a run, and writes the report files that were asked
// for.

#include "tool/commands/commands.hpp"
#include "tool/ctest/verdicts.hpp"
#include "tool/report/overview.hpp"
#include "tool/report/run_summary.hpp"

namespace gpuharness::commands {

int write_report(const os::Strings& folders, const Outputs& outputs) {
  std::vector<os::Path> paths(folders.begin(), folders.end());
  if (paths.empty()) paths.push_back(default_folder());
  results::Catalogue catalogue = read_results(paths);
  const os::Strings verdict_notes = ctest::show_ctest_verdicts(catalogue);
  outputs.write(catalogue);

  std::string text = report::run_summary(catalogue);
  for (const auto& note : verdict_notes) text += note + "\n";
  for (const auto& note : report::age_notes(catalogue)) text += note + "\n";
  const bool wrote_page_file = !outputs.html.empty() && outputs.html != "-";
  if (wrote_page_file) text += "report: " + os::printable(outputs.html) + "\n";
  os::write_all(outputs.console(), text);
  return 0;
}

}  // namespace gpuharness::commands
