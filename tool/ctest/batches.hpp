#pragma once

#include <string>
#include <vector>

#include "tool/ctest/run_facts.hpp"

/// Groups the tests that gtest_discover_tests registers, one for each case, into batches. A batch
/// is one CTest test that runs several cases in one process.
namespace gpuharness::ctest {

/// The tests that one entry of CTest's list stands for. They point into the run's survey.
struct Entry {
  std::vector<const SurveyedTest*> tests;
  bool is_batch = false;  ///< If it is not, the entry is one test that is left to CTest.
  std::string obstacle;   ///< What keeps that test out of the batches that it was meant for.
};

/// Returns the entries in CTest's order, each batch in the place of its first case. The cases of a
/// batch have the same arguments and properties. -R and -E play no part.
std::vector<Entry> form_entries(const Survey& survey, const RunFacts& facts);

/// ctest applies -R and -E to a batch's name, although the user has chosen cases with them. An
/// anchored pattern may fit the cases and not the usual name, or the reverse. The batch then takes
/// the name of one case, which ctest treats as the user meant. Only CMake can match those patterns,
/// so the name is given for both outcomes.
struct BatchName {
  std::string usual;  ///< It is FIRST..LAST, or the test's name in a batch of one case.
  std::string if_usual_is_selected;
  std::string if_usual_is_not_selected;
};

/// A batch as it is registered with CTest.
struct Batch {
  BatchName name;
  std::string program;  ///< The real path of the attached program.
  os::Strings command;  ///< It runs only the selected cases, if any is selected.
  std::vector<Property> properties;
  os::Strings tests;    ///< The names of the tests that the batch replaces, selected or not.
  os::Strings running;  ///< The names of those that its command runs.
};

/// Returns whether -R and -E let a test run.
bool is_selected(const SurveyedTest& test, const CommandLine& command_line);

/// Returns the batch of an entry. It runs only the cases that -R and -E select.
Batch make_batch(const Entry& entry, const RunFacts& facts);

/// Returns the batch of an entry under --rerun-failed. It runs only the cases `failed`, if there is
/// any. CTest keeps it in its list unless -E excludes all of the entry's cases.
Batch make_rerun_batch(const Entry& entry, const std::vector<const SurveyedTest*>& failed,
                       const RunFacts& facts);

}  // namespace gpuharness::ctest
