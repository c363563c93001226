#include <unistd.h>

#include "tool/commands/commands.hpp"
#include "tool/report/run_summary.hpp"
#include "tool/supervisor/housekeeping.hpp"

namespace gpuharness::cli {
namespace {

std::uint64_t bytes_of(const artifacts::Catalogue& catalogue) {
  std::uint64_t bytes = 0;
  for (const auto& each : catalogue.cases) {
    for (const auto& [folder, result] : each.attempts) {
      std::error_code missing;
      const auto trace = file_size(folder / result.trace, missing);
      bytes += artifacts::bytes_besides_trace + (missing ? 0 : trace);
    }
  }
  return bytes;
}

void summarise(const artifacts::Catalogue& catalogue, const os::Path& folder) {
  os::write_all(STDOUT_FILENO, "\n");
  os::say(STDOUT_FILENO, report::run_summary(catalogue) + os::join(catalogue.problems, "\n"));
  const Outputs outputs{.html = folder / "report.html", .junit = folder / "junit.xml"};
  outputs.write(catalogue);
  os::say(STDOUT_FILENO, "report: " + outputs.html);
}

void conclude_run(std::vector<UsedFolder> used) {
  std::erase_if(used, [](const UsedFolder& each) { return !is_directory(os::Path(each.dir)); });
  if (used.empty()) return;
  std::vector<os::Path> summarised;
  for (const auto& each : used) {
    if (each.summarised) summarised.emplace_back(each.dir);
  }
  auto catalogue = artifacts::read_catalogue(summarised, used[0].job);
  for (const auto& each : used) {
    if (trim_if_due(each, bytes_of(catalogue)))
      catalogue = artifacts::read_catalogue(summarised, used[0].job);
  }
  if (!catalogue.cases.empty()) summarise(catalogue, summarised[0]);
}

}  // namespace

int after_ctest() {
  try {
    conclude_run(take_used_folders());
  } catch (const std::exception& error) {
    os::say(STDOUT_FILENO, std::string("no report: ") + error.what());
  }
  return 0;  // Anything else would fail ctest.
}

}  // namespace gpuharness::cli
