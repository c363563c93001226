// `gpuharness after-ctest`, which ctest runs after its last test. It keeps the run's artifact
// folders within their size limit, prints the summary and writes the report.
#include <unistd.h>

#include "tool/commands/commands.hpp"
#include "tool/commands/ctest_reports.hpp"
#include "tool/ctest/gate/reruns.hpp"
#include "tool/ctest/housekeeping.hpp"
#include "tool/report/run_summary.hpp"

namespace gpuharness::commands {
namespace {

/// Estimates the disk space of a run's results, without walking their folders.
std::uint64_t estimate_bytes_written(const results::Catalogue& catalogue) {
  std::uint64_t bytes = 0;
  for (const auto& each : catalogue.cases) {
    for (const auto& attempt : each.attempts) {
      bytes += results::bytes_besides_trace;
      std::error_code missing;
      const auto trace_bytes = file_size(attempt.folder / attempt.result.trace, missing);
      if (!missing) bytes += trace_bytes;
    }
  }
  return bytes;
}

void print_summary_and_write_report(const results::Catalogue& catalogue, const os::Path& folder) {
  os::write_all(STDOUT_FILENO, "\n");
  os::say(STDOUT_FILENO, report::run_summary(catalogue) + os::join(catalogue.problems, "\n"));
  write_ctest_reports(catalogue, folder);
}

void finish_ctest_run(std::vector<ctest::UsedFolder> used) {
  // A supervisor announces its folder at its start, and may then have had nothing to store.
  std::erase_if(used,
                [](const ctest::UsedFolder& each) { return !is_directory(os::Path(each.dir)); });
  if (used.empty()) return;
  std::vector<os::Path> summarised;
  for (const auto& each : used) {
    if (each.summarised) summarised.emplace_back(each.dir);
  }
  const std::string& job = used[0].job;
  auto catalogue = results::read_catalogue(summarised, job);
  for (const auto& each : used) {
    const bool lost_traces = ctest::trim_if_due(each, estimate_bytes_written(catalogue));
    // The report must not refer to traces that have just been deleted.
    if (lost_traces) catalogue = results::read_catalogue(summarised, job);
  }
  if (!catalogue.cases.empty()) print_summary_and_write_report(catalogue, summarised[0]);
}

}  // namespace

int after_ctest() {
  try {
    ctest::print_reruns();
    finish_ctest_run(ctest::take_used_folders());
  } catch (const std::exception& error) {
    os::say(STDOUT_FILENO, std::string("no report: ") + error.what());
  }
  return 0;  // Any other exit code would make ctest fail, although its tests may have passed.
}

}  // namespace gpuharness::commands
