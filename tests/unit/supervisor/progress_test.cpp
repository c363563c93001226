#include "tool/supervisor/progress.hpp"

#include <gtest/gtest.h>

#include <csignal>

namespace gpuharness::supervisor {
namespace {

using journal::Status;
using protocol::Phase;

results::JudgedScope judged(const std::string& name, const results::Evidence& evidence) {
  results::JudgedScope scope{.evidence = evidence};
  scope.attempt.result.ref.name = name;
  scope.attempt.result.is_setup = !evidence.is_case;
  if (evidence.device_fault) scope.attempt.result.fault = {.error = *evidence.device_fault};
  scope.apply_verdict();
  return scope;
}

const results::Evidence crash{
    .process = {results::ProcessFate::Kind::exited, "signal 11", {0, SIGSEGV}}};
const results::Evidence fault_in_setup{.is_case = false, .device_fault = "E"};

class Resuming : public testing::Test {
 protected:
  void SetUp() override {
    progress.process_began();
    progress.iteration_began({});
  }

  void run_case(const std::string& name, const results::Evidence& evidence) {
    progress.phase_began({Phase::test, name});
    std::optional<protocol::CaseResult> reported;
    if (evidence.reported_status) reported = protocol::CaseResult{name};
    progress.case_ended(judged(name, evidence), reported, {});
  }
  void pass_case(const std::string& name) { run_case(name, {.reported_status = Status::passed}); }

  const protocol::Resume& resume() const { return progress.resume(); }

  Progress progress;
};

TEST_F(Resuming, EndsEvenIfEachProcessGivesTheCrashingCaseANewName) {
  progress.case_selected("first name");
  int processes = 0;
  do {
    progress.process_began();
    run_case("name " + std::to_string(++processes), crash);
  } while (progress.can_resume() && processes < 100);
  EXPECT_LT(processes, 10);
}

TEST_F(Resuming, ARunThatEndsNormallyIsNotResumed) {
  pass_case("A.One");
  progress.phase_began({Phase::program});
  EXPECT_FALSE(progress.can_resume());
  EXPECT_FALSE(resume().resumed);
  EXPECT_FALSE(progress.failure_outside_exit_code());
}

TEST_F(Resuming, TheNextProcessLearnsOfEachCaseAndOfTheCrash) {
  pass_case("A.One");
  run_case("A.Two", crash);
  ASSERT_TRUE(progress.can_resume());
  progress.process_began();
  progress.iteration_began({});

  EXPECT_TRUE(resume().resumed);
  EXPECT_FALSE(resume().summary_only);
  EXPECT_TRUE(progress.failure_outside_exit_code());
  EXPECT_EQ(progress.cases_run(), 2U);
  ASSERT_EQ(resume().cases.size(), 2U);
  EXPECT_TRUE(resume().cases[0].parts.empty());
  ASSERT_EQ(resume().cases[1].parts.size(), 1U);
  EXPECT_EQ(resume().cases[1].parts[0].message, "A.Two: signal 11");
  EXPECT_EQ(resume().cases[1].parts[0].line, -1);
}

TEST_F(Resuming, AssertionsBeforeACrashAreRecalledOnce) {
  results::JudgedScope scope{.evidence = crash};
  scope.attempt.result.ref.name = "A.One";
  scope.attempt.result.failures = {{"1 != 2", "a.cu", 5}};
  scope.apply_verdict();
  progress.case_ended(scope, std::nullopt, {{"gpuharness_kernels", "3"}});

  const protocol::CaseResult& recalled = resume().cases.at(0);
  ASSERT_EQ(recalled.parts.size(), 2U);
  EXPECT_EQ(std::tie(recalled.parts[0].file, recalled.parts[0].line), std::tuple("a.cu", 5));
  EXPECT_EQ(recalled.parts[1].message, "A.One: signal 11");
  EXPECT_EQ(recalled.properties, (os::Strings{"gpuharness_kernels", "3"}));
}

TEST_F(Resuming, AProcessThatGotNoFurtherIsNotReplaced) {
  run_case("A.One", crash);
  progress.process_began();
  progress.phase_began({Phase::suite_tear_down, "A"});
  EXPECT_FALSE(progress.can_resume());
}

TEST_F(Resuming, AFatalSetUpStandsForItsWholeSuite) {
  progress.phase_began({Phase::suite_set_up, "Bad"});
  progress.setup_failed(judged("Bad (set-up)", fault_in_setup), /*ended_the_process=*/true);
  EXPECT_TRUE(progress.can_resume());
  ASSERT_EQ(resume().suites.size(), 1U);
  EXPECT_EQ(resume().suites[0].name, "Bad");
  EXPECT_TRUE(resume().suites[0].parts.at(0).message.starts_with(
      "Bad (set-up): the device faulted with E\ndevice fault: E"));
  EXPECT_TRUE(resume().outside_cases.parts.empty());
}

TEST_F(Resuming, ASetUpThatTheProcessSurvivesLeavesItsSuiteToRun) {
  progress.phase_began({Phase::suite_set_up, "Bad"});
  progress.setup_failed(judged("Bad (set-up)", fault_in_setup), /*ended_the_process=*/false);
  EXPECT_TRUE(resume().suites.empty());
  EXPECT_EQ(resume().outside_cases.parts.size(), 1U);
}

TEST_F(Resuming, AFaultInTearDownFailsTheRunAndNoCase) {
  pass_case("A.One");
  progress.setup_failed(judged("A (tear-down)", fault_in_setup), /*ended_the_process=*/true);
  EXPECT_TRUE(progress.can_resume());
  EXPECT_TRUE(resume().cases.at(0).parts.empty());
  EXPECT_TRUE(resume().suites.empty());
  EXPECT_EQ(resume().outside_cases.parts.size(), 1U);
  EXPECT_TRUE(progress.failure_outside_exit_code());
}

TEST_F(Resuming, AFaultInGlobalSetUpIsNotResumed) {
  progress.setup_failed(judged("(start-up)", fault_in_setup), /*ended_the_process=*/true);
  EXPECT_FALSE(progress.can_resume());
  EXPECT_TRUE(progress.failure_outside_exit_code());
}

TEST_F(Resuming, OnlyTheInterruptedIterationIsRecalled) {
  pass_case("A.One");
  pass_case("A.Two");
  progress.iteration_began({.iteration = 1, .iterations = 3, .seed = 8});
  run_case("A.One", crash);
  EXPECT_EQ(resume().cases.size(), 1U);
  EXPECT_EQ(resume().iterations, 2);
  EXPECT_EQ(progress.seed(), 8U);

  progress.process_began();
  progress.iteration_began({.iteration = 0, .iterations = 2, .seed = 8});
  EXPECT_EQ(resume().cases.size(), 1U);
  EXPECT_EQ(resume().iterations, 2);
}

TEST_F(Resuming, EndlessRepeatsStayEndless) {
  progress.iteration_began({.iteration = 5, .iterations = -1});
  EXPECT_EQ(resume().iterations, -1);
}

TEST_F(Resuming, FailFastLeavesOnlyTheSummary) {
  progress.iteration_began({.iterations = 4, .stops_at_failure = true});
  pass_case("A.One");
  EXPECT_FALSE(resume().summary_only);
  run_case("A.Two", crash);
  EXPECT_TRUE(resume().summary_only);
  EXPECT_EQ(resume().iterations, 1);
  EXPECT_TRUE(resume().outside_cases.parts.empty());
}

TEST_F(Resuming, AReasonToStopIsReportedAsAFailure) {
  progress.stop_running_cases("no time");
  EXPECT_TRUE(resume().summary_only);
  EXPECT_EQ(resume().outside_cases.parts.at(0).message, "no time");
}

TEST_F(Resuming, OnlyAProgramWithoutAnAdapterMissesItsOwnFailure) {
  run_case("A.One", {.reported_status = Status::passed, .failing_findings = {"f"}});
  EXPECT_FALSE(progress.failure_outside_exit_code());
  run_case("program", {.program_is_the_case = true, .failing_findings = {"f"}});
  EXPECT_TRUE(progress.failure_outside_exit_code());
}

TEST_F(Resuming, AnUnrecordedCaseIsNotRunAgain) {
  run_case("A.One", {.reported_status = Status::passed, .why_unrecorded = "no journal"});
  EXPECT_EQ(resume().cases.at(0).name, "A.One");
  EXPECT_TRUE(progress.can_resume());
}

}  // namespace
}  // namespace gpuharness::supervisor
