#include "tool/commands/commands.hpp"
#include "tool/report/overview.hpp"
#include "tool/report/run_summary.hpp"

namespace gpuharness::commands {

int write_report(const os::Strings& folders, const Outputs& outputs) {
  const auto catalogue =
      read_results(folders.empty() ? std::vector{default_folder()}
                                   : std::vector<os::Path>(folders.begin(), folders.end()));
  outputs.write(catalogue);
  std::string text = report::run_summary(catalogue);
  for (const auto& note : report::age_notes(catalogue)) text += note + "\n";
  if (!outputs.html.empty() && outputs.html != "-")
    text += "report: " + os::printable(outputs.html) + "\n";
  os::write_all(outputs.console(), text);
  return 0;
}

}  // namespace gpuharness::commands
