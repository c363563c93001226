#include "tool/ctest/last_failures.hpp"

#include <algorithm>
#include <set>

namespace gpuharness::ctest {
namespace {

std::set<std::string> names_in(const Survey& survey) {
  std::set<std::string> names;
  for (const SurveyedTest& test : survey) names.insert(test.name);
  return names;
}

/// Returns whether the entry at each failure's number holds the test of the failure's name.
bool fit(const std::vector<LastFailure>& failures, std::vector<Entry> entries,
         const CommandLine& line) {
  // Under -E alone, CTest gives no number to a test that it excludes.
  std::erase_if(entries, [&](const Entry& entry) {
    return line.include.empty() && std::ranges::all_of(entry.tests, &SurveyedTest::matches_exclude);
  });
  return std::ranges::all_of(failures, [&](const LastFailure& failure) {
    if (failure.number == 0 || failure.number > entries.size()) return false;
    return std::ranges::count(entries[failure.number - 1].tests, failure.name,
                              &SurveyedTest::name) > 0;
  });
}

}  // namespace

Numbering numbering_of(const std::vector<LastFailure>& failures, const Survey& survey,
                       const std::vector<Entry>& entries, const RunFacts& facts) {
  const std::set<std::string> names = names_in(survey);
  const auto is_batch = [&](const LastFailure& failure) {
    return failure.name.find("..") != std::string::npos && !names.contains(failure.name);
  };
  if (std::ranges::any_of(failures, is_batch)) return Numbering::of_batches;
  if (!fit(failures, entries, facts.command_line)) return Numbering::of_cases;

  std::vector<Entry> cases;
  cases.reserve(survey.size());
  for (const SurveyedTest& test : survey) cases.push_back({.tests = {&test}});
  return fit(failures, cases, facts.command_line) ? Numbering::of_either : Numbering::of_batches;
}

bool are_named_in(const std::vector<LastFailure>& failures, const std::vector<Batch>& batches,
                  const Survey& survey) {
  std::set<std::string> names = names_in(survey);
  for (const Batch& batch : batches) {
    for (const std::string& test : batch.tests) names.erase(test);
    names.insert({batch.name.usual, batch.name.if_usual_is_not_selected});
  }
  return std::ranges::all_of(
      failures, [&](const LastFailure& failure) { return names.contains(failure.name); });
}

}  // namespace gpuharness::ctest
