#include "tool/ctest/verdicts.hpp"

#include <algorithm>
#include <set>

#include "tool/results/retention.hpp"

namespace gpuharness::ctest {
namespace {

/// What is needed of an attempt to hold it against CTest's verdict.
struct TestResult {
  results::CompactAttempt* attempt;
  const std::string* name;
  /// It holds for a case that exits with 0 after an assertion has failed.
  bool passed_despite_a_failure;

  bool went_wrong() const { return attempt->went_wrong(); }

  void add_verdict(const results::CtestVerdict& verdict) const {
    results::Attempt changed = attempt->expand();
    changed.result.ctest_verdict = verdict;
    *attempt = results::CompactAttempt(changed);
  }
};

using TestResults = std::vector<TestResult>;

/// With GPUHARNESS_JOB, the catalogue also has the results of earlier ctest commands.
std::map<std::string, TestResults> results_by_test(results::Catalogue& catalogue,
                                                   const RecordedRun& run) {
  std::map<std::string, TestResults> by_test;
  for (auto& entry : catalogue.cases) {
    for (auto& attempt : entry.attempts) {
      if (attempt.is_setup() && !attempt.went_wrong()) continue;
      if (attempt.started_unix_ms() < run.start_unix_ms) continue;
      const results::Result result = attempt.result();
      by_test[result.origin.ctest_test].push_back(
          {&attempt, &entry.id.name, !result.went_wrong() && !result.failures.empty()});
    }
  }
  return by_test;
}

bool are_of_one_case(const TestResults& results) {
  return !results.empty() && std::ranges::all_of(results, [&](const TestResult& result) {
    return *result.name == *results[0].name;
  });
}

results::Case case_without_result(const std::string& test, const std::string& program,
                                  const std::string& reason) {
  results::Result result{.ref = {test}, .status = journal::Status::failed};
  result.invocation.program = program;
  result.capture.reason = analysis::profiling_off;
  result.failures.push_back({reason});
  return {.id = {os::Path(program).filename(), test},
          .attempts = {results::CompactAttempt({{}, result})}};
}

/// Returns the tests of each batch, by each name that CTest may know the batch by.
std::map<std::string, const os::Strings*> tests_of_batches(const RunRecord& run) {
  std::map<std::string, const os::Strings*> tests_by_name;
  for (const auto& [names, tests] : run.batches) {
    for (const std::string& name : names) tests_by_name[name] = &tests;
  }
  return tests_by_name;
}

std::string reason_for_failure(const AttachedTest& test, const TestResults& results,
                               bool has_started) {
  if (results.empty()) {
    return has_started ? "CTest failed this test, which left no result; see CTest's output"
                       : "CTest did not run this test, and counts it as failed; see CTest's output";
  }
  return test.will_fail ? "CTest failed this test, which has WILL_FAIL, and no case of it failed"
                        : "CTest failed this test, although no case of it failed; see CTest's "
                          "output";
}

void add_line(const std::string& start, const os::Strings& tests, os::Strings& lines) {
  if (tests.empty()) return;
  const std::string others =
      tests.size() > 1 ? " and " + std::to_string(tests.size() - 1) + " more" : "";
  lines.push_back(start + ": " + os::printable(os::shorten(tests[0], 100)) + others);
}

}  // namespace

os::Strings add_ctest_verdicts(const RecordedRun& run, const RunLog& log,
                               results::Catalogue& catalogue) {
  std::map<std::string, TestResults> by_test = results_by_test(catalogue, run);
  std::set<std::string> failed;
  os::Strings of_other_programs;
  for (const LastFailure& failure : log.failures) {
    // Another ctest that runs in the same folder writes the same log of failures.
    if (!log.has_started.contains(failure.name) && !by_test.contains(failure.name)) continue;
    failed.insert(failure.name);
    if (!run.attached_tests.contains(failure.name)) of_other_programs.push_back(failure.name);
  }

  const auto batches = tests_of_batches(run);
  std::vector<results::Case> added;
  os::Strings without_result;
  os::Strings not_failed;
  os::Strings exited_after_failure;
  for (const auto& [name, test] : run.attached_tests) {
    const auto logged = log.has_started.find(name);
    const bool has_started = logged != log.has_started.end() && logged->second;
    const TestResults& results = by_test[name];
    const bool went_wrong = std::ranges::any_of(results, &TestResult::went_wrong);
    if (failed.contains(name)) {
      if (went_wrong) continue;
      const std::string reason = reason_for_failure(test, results, has_started);
      const auto batch = batches.find(name);
      if (are_of_one_case(results)) {
        for (const auto& result : results) result.add_verdict({true, reason});
      } else if (!has_started && batch != batches.end()) {
        for (const auto& each : *batch->second)
          added.push_back(case_without_result(each, test.program, reason));
      } else {
        added.push_back(case_without_result(name, test.program, reason));
      }
    } else if (has_started && results.empty()) {
      without_result.push_back(name);
    } else if (has_started && went_wrong) {
      if (!test.will_fail) not_failed.push_back(name);
      for (const auto& result : results) {
        if (test.will_fail && result.went_wrong())
          result.add_verdict({false, "it failed as WILL_FAIL asks"});
      }
    } else if (has_started && std::ranges::any_of(results, &TestResult::passed_despite_a_failure)) {
      exited_after_failure.push_back(name);
    }
  }
  // The case of a test that runs its program through a script does not know that test's name.
  const bool every_failure_is_explained = of_other_programs.empty() && added.empty();
  for (const auto& result : by_test[""]) {
    if (result.went_wrong() && every_failure_is_explained) not_failed.push_back(*result.name);
  }
  catalogue.cases.insert(catalogue.cases.end(), added.begin(), added.end());

  os::Strings lines;
  add_line("not failed by CTest, although a case failed", not_failed, lines);
  add_line("counted as passed, although an assertion failed before an exit with 0",
           exited_after_failure, lines);
  add_line("not counted, having left no result, as tests do outside batches with profiling off",
           without_result, lines);
  add_line("not counted, but failed by CTest", of_other_programs, lines);
  return lines;
}

void save_ctest_verdicts(const RecordedRun& run, const UsedFolder& folder,
                         results::Catalogue& catalogue) {
  for (auto& entry : catalogue.cases) {
    for (results::CompactAttempt& compact : entry.attempts) {
      if (!compact.went_wrong() && !compact.has_ctest_verdict()) continue;
      results::Attempt attempt = compact.expand();
      results::Result& result = attempt.result;
      if (attempt.folder.empty()) {
        result.started_unix_ms = run.start_unix_ms;
        result.origin = {.job = folder.job, .whole_suite = true};
        results::Attempt stored{results::attempt_folder(folder.dir, result, 0), result};
        create_directories(stored.folder);
        stored.save();
        if (folder.keep_runs != 0) results::keep_newest_runs(stored.folder, folder.keep_runs);
      } else if (result.ctest_verdict && result.started_unix_ms >= run.start_unix_ms) {
        attempt.save();
      }
      compact = results::CompactAttempt(attempt);
    }
  }
}

os::Strings show_ctest_verdicts(results::Catalogue& catalogue) {
  os::Strings meant_to_fail;
  for (auto& entry : catalogue.cases) {
    bool was_meant_to_fail = false;
    for (results::CompactAttempt& compact : entry.attempts) {
      if (!compact.has_ctest_verdict()) continue;
      results::Attempt attempt = compact.expand();
      results::Result& result = attempt.result;
      const auto [failed, reason] = result.ctest_verdict.value_or(results::CtestVerdict{});
      result.status = failed ? journal::Status::failed : journal::Status::passed;
      if (failed) result.failures.push_back({reason});
      was_meant_to_fail |= !failed;
      compact = results::CompactAttempt(attempt);
    }
    if (was_meant_to_fail) meant_to_fail.push_back(entry.title());
  }
  std::stable_partition(catalogue.cases.begin(), catalogue.cases.end(),
                        [](const auto& entry) { return entry.shown().went_wrong(); });
  os::Strings lines;
  add_line("counted as passed, having failed as WILL_FAIL asks", meant_to_fail, lines);
  return lines;
}

std::vector<LastFailure> failures_with_tests(const RunRecord& run, const RunLog& log) {
  std::vector<LastFailure> failures = log.failures;
  if (run.batches.empty()) return failures;
  const auto tests_by_name = tests_of_batches(run);
  for (LastFailure& failure : failures) {
    const auto batch = tests_by_name.find(failure.name);
    failure.tests = batch != tests_by_name.end() ? *batch->second : os::Strings{failure.name};
  }
  return failures;
}

}  // namespace gpuharness::ctest
