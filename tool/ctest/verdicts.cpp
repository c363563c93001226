#include "tool/ctest/verdicts.hpp"

#include <algorithm>
#include <set>

namespace gpuharness::ctest {
namespace {

using TestResults = std::vector<results::Result*>;

/// With GPUHARNESS_JOB, the catalogue also has the results of earlier ctest commands.
std::map<std::string, TestResults> results_by_test(results::Catalogue& catalogue,
                                                   const RecordedRun& run) {
  std::map<std::string, TestResults> by_test;
  for (auto& entry : catalogue.cases) {
    for (auto& [folder, result] : entry.attempts) {
      if (result.is_setup && !result.went_wrong()) continue;
      if (result.started_unix_ms < run.start_unix_ms) continue;
      by_test[result.origin.ctest_test].push_back(&result);
    }
  }
  return by_test;
}

bool are_of_one_case(const TestResults& results) {
  return !results.empty() && std::ranges::all_of(results, [&](const results::Result* result) {
    return result->ref.name == results[0]->ref.name;
  });
}

void mark_failed(results::Result& result, const std::string& reason) {
  result.status = journal::Status::failed;
  result.failures.push_back({reason});
}

results::Case case_without_result(const std::string& test, const std::string& program,
                                  const std::string& reason) {
  results::Result result{.ref = {test}, .invocation = {.program = program}};
  result.capture.reason = analysis::profiling_off;
  mark_failed(result, reason);
  return {.id = {os::Path(program).filename(), test}, .attempts = {{{}, result}}};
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

os::Strings apply_ctest_verdicts(const RecordedRun& run, const RunLog& log,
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

  std::vector<results::Case> added;
  os::Strings without_result;
  os::Strings meant_to_fail;
  os::Strings not_failed;
  for (const auto& [name, test] : run.attached_tests) {
    const auto logged = log.has_started.find(name);
    const bool has_started = logged != log.has_started.end() && logged->second;
    const TestResults& results = by_test[name];
    const bool went_wrong = std::ranges::any_of(results, &results::Result::went_wrong);
    if (failed.contains(name)) {
      if (went_wrong) continue;
      const std::string reason = reason_for_failure(test, results, has_started);
      if (are_of_one_case(results)) {
        for (auto* result : results) mark_failed(*result, reason);
      } else {
        added.push_back(case_without_result(name, test.program, reason));
      }
    } else if (has_started && results.empty()) {
      without_result.push_back(name);
    } else if (has_started && went_wrong) {
      (test.will_fail ? meant_to_fail : not_failed).push_back(name);
      for (auto* result : results) {
        if (test.will_fail && result->went_wrong()) result->status = journal::Status::passed;
      }
    }
  }
  catalogue.cases.insert(catalogue.cases.end(), added.begin(), added.end());
  std::stable_partition(catalogue.cases.begin(), catalogue.cases.end(),
                        [](const auto& entry) { return entry.result().went_wrong(); });

  os::Strings lines;
  add_line("counted as passed, having failed as WILL_FAIL asks", meant_to_fail, lines);
  add_line("not failed by CTest, although a case failed", not_failed, lines);
  add_line("not counted, having left no result, as tests do outside batches with profiling off",
           without_result, lines);
  add_line("not counted, but failed by CTest", of_other_programs, lines);
  return lines;
}

std::vector<LastFailure> failures_with_tests(const RunRecord& run, const RunLog& log) {
  std::vector<LastFailure> failures = log.failures;
  if (run.batches.empty()) return failures;
  std::map<std::string, const os::Strings*> tests_by_name;
  for (const auto& [names, tests] : run.batches) {
    for (const std::string& name : names) tests_by_name[name] = &tests;
  }
  for (LastFailure& failure : failures) {
    const auto batch = tests_by_name.find(failure.name);
    failure.tests = batch != tests_by_name.end() ? *batch->second : os::Strings{failure.name};
  }
  return failures;
}

}  // namespace gpuharness::ctest
