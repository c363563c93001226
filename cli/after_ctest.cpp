#include <unistd.h>

#include "cli/commands.hpp"
#include "cli/supervisor/housekeeping.hpp"
#include "harness/report/run_summary.hpp"

namespace gpuharness::cli {
namespace {

void summarise(const std::vector<UsedFolder>& used) {
  std::vector<os::Path> folders;
  for (const auto& each : used) {
    if (!is_directory(os::Path(each.dir))) continue;
    trim(each);
    folders.emplace_back(each.dir);
  }
  const auto catalogue = artifacts::read_catalogue(folders, used[0].job);
  if (catalogue.cases.empty()) return;
  os::write_all(STDOUT_FILENO, "\n");
  os::say(STDOUT_FILENO, report::run_summary(catalogue) + os::join(catalogue.problems, "\n"));
  const Outputs outputs{.html = folders[0] / "report.html", .junit = folders[0] / "junit.xml"};
  outputs.write(catalogue);
  os::say(STDOUT_FILENO, "report: " + outputs.html);
}

}  // namespace

int after_ctest() {
  try {
    if (const auto used = take_used_folders(); !used.empty()) summarise(used);
  } catch (const std::exception& error) {
    os::say(STDOUT_FILENO, std::string("no report: ") + error.what());
  }
  return 0;  // Anything else would fail ctest.
}

}  // namespace gpuharness::cli
