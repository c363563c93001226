#include "tool/ctest/verdicts.hpp"

#include <gmock/gmock.h>

namespace gpuharness::ctest {
namespace {

using journal::Status;
using testing::ElementsAre;
using testing::HasSubstr;

class CtestVerdicts : public testing::Test {
 protected:
  /// Adds a test of an attached program that CTest has started.
  void add_test(const std::string& name, bool will_fail = false) {
    run.attached_tests[name] = {"/build/tests", will_fail};
    log.has_started[name] = true;
  }

  results::Result& add_result(const std::string& test, const std::string& name, Status status) {
    results::Result result{.ref = {name}, .status = status};
    result.origin.ctest_test = test;
    return added.emplace_back(std::move(result));
  }

  void fail_in_ctest(const std::string& name) { log.failures.push_back({1, name}); }

  os::Strings apply() {
    for (const results::Result& result : added) {
      catalogue.cases.push_back({.id = {"tests", result.ref.name},
                                 .attempts = {results::CompactAttempt({"folder", result})}});
    }
    os::Strings lines = add_ctest_verdicts(run, log, catalogue);
    for (const auto& line : show_ctest_verdicts(catalogue)) lines.push_back(line);
    return lines;
  }

  os::Strings failed_cases() const {
    os::Strings names;
    for (const auto& entry : catalogue.cases) {
      if (entry.shown().went_wrong()) names.push_back(entry.id.name);
    }
    return names;
  }

  std::string first_reason() const {
    return catalogue.cases.at(0).shown().result().failures.at(0).message;
  }

  RecordedRun run;
  RunLog log;
  std::vector<results::Result> added;
  results::Catalogue catalogue;
};

TEST_F(CtestVerdicts, AgreementChangesNothing) {
  add_test("good");
  add_test("bad");
  add_result("good", "A", Status::passed);
  add_result("bad", "B", Status::failed);
  fail_in_ctest("bad");
  EXPECT_THAT(apply(), ElementsAre());
  EXPECT_THAT(failed_cases(), ElementsAre("B"));
  EXPECT_EQ(catalogue.cases.size(), 2U);
}

TEST_F(CtestVerdicts, TheOnlyCaseOfAFailedTestFailsAndComesFirst) {
  add_test("good");
  add_test("bad");
  add_result("good", "A", Status::passed);
  add_result("bad", "B", Status::passed);
  fail_in_ctest("bad");
  apply();
  EXPECT_THAT(failed_cases(), ElementsAre("B"));
  EXPECT_THAT(first_reason(), HasSubstr("although no case of it failed"));
}

TEST_F(CtestVerdicts, NoneOfSeveralPassingCasesIsBlamed) {
  add_test("whole");
  add_result("whole", "A", Status::passed);
  add_result("whole", "B", Status::passed);
  fail_in_ctest("whole");
  apply();
  EXPECT_THAT(failed_cases(), ElementsAre("whole"));
}

TEST_F(CtestVerdicts, ATestThatNeverStartedIsSaidNotToHaveRun) {
  add_test("dependent");
  log.has_started["dependent"] = false;
  fail_in_ctest("dependent");
  apply();
  EXPECT_THAT(first_reason(), HasSubstr("did not run this test"));
}

TEST_F(CtestVerdicts, AFailureOfAnEarlierCommandExplainsNothing) {
  run.start_unix_ms = 2000;
  add_test("test");
  add_result("test", "A", Status::failed).started_unix_ms = 1000;
  fail_in_ctest("test");
  apply();
  EXPECT_THAT(failed_cases(), ElementsAre("A", "test"));
}

TEST_F(CtestVerdicts, OnlyWillFailTurnsAFailureIntoAPass) {
  add_test("inverted", true);
  add_test("matched");
  add_result("inverted", "A", Status::failed);
  add_result("matched", "B", Status::failed);
  EXPECT_THAT(apply(), ElementsAre(HasSubstr("although a case failed: matched"),
                                   HasSubstr("WILL_FAIL asks: A")));
  EXPECT_THAT(failed_cases(), ElementsAre("B"));
}

TEST_F(CtestVerdicts, OtherProgramsAreNamedAndOtherRunsAreNot) {
  log.has_started["script"] = true;
  fail_in_ctest("script");
  fail_in_ctest("of another ctest");
  EXPECT_THAT(apply(), ElementsAre("not counted, but failed by CTest: script"));
  EXPECT_TRUE(catalogue.cases.empty());
}

TEST_F(CtestVerdicts, APassThatHidesAFailureIsNamed) {
  add_test("exits");
  add_result("exits", "A", Status::passed).failures.push_back({"Expected 1"});
  add_result("", "RunByAScript", Status::failed);
  EXPECT_THAT(apply(), ElementsAre(HasSubstr("although a case failed: RunByAScript"),
                                   HasSubstr("before an exit with 0: exits")));
}

TEST_F(CtestVerdicts, ABatchThatNeverStartedFailsEachOfItsTests) {
  add_test("A..B");
  log.has_started["A..B"] = false;
  run.batches.push_back({{"A..B"}, {"A", "B"}});
  fail_in_ctest("A..B");
  apply();
  EXPECT_THAT(failed_cases(), ElementsAre("A", "B"));
}

TEST_F(CtestVerdicts, AFailedBatchStandsForItsTests) {
  run.batches.push_back({{"A..B"}, {"A", "B"}});
  fail_in_ctest("A..B");
  fail_in_ctest("C");
  EXPECT_THAT(failures_with_tests(run, log),
              ElementsAre(LastFailure{1, "A..B", {"A", "B"}}, LastFailure{1, "C", {"C"}}));
}

}  // namespace
}  // namespace gpuharness::ctest
