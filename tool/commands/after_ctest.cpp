// `gpuharness after-ctest`, which ctest runs after its last test.
#include "tool/commands/after_ctest.hpp"

#include <unistd.h>

#include <algorithm>

#include "tool/commands/commands.hpp"
#include "tool/commands/ctest_reports.hpp"
#include "tool/ctest/gate/reruns.hpp"
#include "tool/ctest/housekeeping.hpp"
#include "tool/ctest/verdicts.hpp"
#include "tool/report/run_summary.hpp"
#include "tool/support/signals.hpp"

namespace gpuharness::commands {
namespace {

/// Estimates the disk space of a run's results, without walking their folders.
std::uint64_t estimate_bytes_written(const results::Catalogue& catalogue) {
  std::uint64_t bytes = 0;
  for (const auto& each : catalogue.cases) {
    for (const auto& compact : each.attempts) {
      const results::Attempt attempt = compact.expand();
      bytes += results::bytes_besides_trace;
      std::error_code missing;
      const auto trace_bytes = file_size(attempt.folder / attempt.result.trace, missing);
      if (!missing) bytes += trace_bytes;
    }
  }
  return bytes;
}

results::Catalogue trim_and_read_results(std::vector<ctest::UsedFolder> used) {
  // A supervisor announces its folder at its start, and may then have had nothing to store.
  std::erase_if(used,
                [](const ctest::UsedFolder& each) { return !is_directory(os::Path(each.dir)); });
  if (used.empty()) return {};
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
  return catalogue;
}

/// Returns lines for the summary.
os::Strings record_verdicts(const ctest::RecordedRun& run, const ctest::RunLog& log,
                            const std::vector<ctest::UsedFolder>& used,
                            results::Catalogue& catalogue) {
  const std::size_t cases_with_results = catalogue.cases.size();
  os::Strings lines = ctest::add_ctest_verdicts(run, log, catalogue);
  try {
    const auto folder = std::ranges::find_if(used, &ctest::UsedFolder::summarised);
    ctest::save_ctest_verdicts(run, *folder, catalogue);
    // A test that has just been given a result may have others, from earlier commands of its job.
    if (catalogue.cases.size() > cases_with_results) catalogue = trim_and_read_results(used);
  } catch (const std::system_error& error) {
    lines.push_back(std::string("later reports will lack CTest's verdicts: ") + error.what());
  }
  return lines;
}

}  // namespace

void finish_ctest_run(std::optional<ctest::RecordedRun> run,
                      const std::optional<ctest::RunLog>& log) {
  std::vector<ctest::UsedFolder> used = ctest::take_used_folders();
  if (run && std::ranges::none_of(used, &ctest::UsedFolder::summarised)) {
    std::ranges::copy_if(run->folders, std::back_inserter(used), &ctest::UsedFolder::summarised);
  }
  if (run && log && !log->failures.empty()) {
    ctest::keep_tests_of_failures(log->folder, ctest::failures_with_tests(*run, *log));
  }

  results::Catalogue catalogue = trim_and_read_results(used);
  const auto reported = std::ranges::find_if(used, &ctest::UsedFolder::summarised);
  if (reported == used.end()) return;
  os::Strings lines;
  if (run) run->count_tests_with_results(catalogue);
  if (run && log) lines = record_verdicts(*run, *log, used, catalogue);
  if (run && !log) lines = {"CTest's log cannot be read, so its own verdicts may differ"};
  if (catalogue.cases.empty()) return;

  std::ranges::copy(ctest::show_ctest_verdicts(catalogue), std::back_inserter(lines));
  lines.insert(lines.end(), catalogue.problems.begin(), catalogue.problems.end());
  os::write_all(STDOUT_FILENO, "\n");
  os::say(STDOUT_FILENO, report::run_summary(catalogue) + os::join(lines, "\n"));
  write_ctest_reports(catalogue, reported->dir);
}

int after_ctest() {
  support::hold_file_size_signal();
  try {
    ctest::print_reruns();
    const auto run = ctest::read_run_record();
    finish_ctest_run(run, run ? ctest::read_run_log(run->ctest, run->start) : std::nullopt);
  } catch (const std::exception& error) {
    os::say(STDOUT_FILENO, std::string("no report: ") + error.what());
  }
  return 0;  // Any other exit code would make ctest fail, although its tests may have passed.
}

}  // namespace gpuharness::commands
