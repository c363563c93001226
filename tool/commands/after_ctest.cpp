#include <unistd.h>

#include "tool/commands/commands.hpp"
#include "tool/ctest/housekeeping.hpp"
#include "tool/report/run_summary.hpp"

namespace gpuharness::commands {
namespace {

std::uint64_t bytes_of(const results::Catalogue& catalogue) {
  std::uint64_t bytes = 0;
  for (const auto& each : catalogue.cases) {
    for (const auto& [folder, result] : each.attempts) {
      std::error_code missing;
      const auto trace = file_size(folder / result.trace, missing);
      bytes += results::bytes_besides_trace + (missing ? 0 : trace);
    }
  }
  return bytes;
}

void summarise(const results::Catalogue& catalogue, const os::Path& folder) {
  os::write_all(STDOUT_FILENO, "\n");
  os::say(STDOUT_FILENO, report::run_summary(catalogue) + os::join(catalogue.problems, "\n"));
  const Outputs outputs{.html = folder / "report.html", .junit = folder / "junit.xml"};
  outputs.write(catalogue);
  os::say(STDOUT_FILENO, "report: " + outputs.html);
}

void conclude_run(std::vector<ctest::UsedFolder> used) {
  std::erase_if(used,
                [](const ctest::UsedFolder& each) { return !is_directory(os::Path(each.dir)); });
  if (used.empty()) return;
  std::vector<os::Path> summarised;
  for (const auto& each : used) {
    if (each.summarised) summarised.emplace_back(each.dir);
  }
  auto catalogue = results::read_catalogue(summarised, used[0].job);
  for (const auto& each : used) {
    if (ctest::trim_if_due(each, bytes_of(catalogue)))
      catalogue = results::read_catalogue(summarised, used[0].job);
  }
  if (!catalogue.cases.empty()) summarise(catalogue, summarised[0]);
}

}  // namespace

int after_ctest() {
  try {
    conclude_run(ctest::take_used_folders());
  } catch (const std::exception& error) {
    os::say(STDOUT_FILENO, std::string("no report: ") + error.what());
  }
  return 0;  // Anything else would fail ctest.
}

}  // namespace gpuharness::commands
