#include "tool/results/verdict.hpp"

#include <gtest/gtest.h>

#include <csignal>

#include "tool/results/judged_scope.hpp"

namespace gpuharness::results {
namespace {

using journal::Status;
using protocol::Phase;
using Fate = ProcessFate::Kind;

void expect_verdict(const Evidence& evidence, Status status, const os::Strings& failures = {}) {
  const Verdict verdict = judge(evidence);
  EXPECT_EQ(verdict.status, status);
  EXPECT_EQ(verdict.failures, failures);
}

ProcessFate exited(support::Exit exit, Phase phase) { return {Fate::exited, "ended", exit, phase}; }

Evidence strict_case(Status status = Status::passed) {
  return {.reported_status = status, .strict = true, .capture_expected = true};
}

TEST(Verdict, TheFrameworksStatusStandsWhateverBecomesOfTheProcess) {
  for (const Status status : {Status::passed, Status::failed, Status::skipped}) {
    expect_verdict({.reported_status = status, .process = exited({0, SIGSEGV}, Phase::test)},
                   status);
  }
}

TEST(Verdict, AnExitInsideATestIsACrashUnlessItsCodeIs0) {
  for (const support::Exit exit : {support::Exit{3, 0}, {0, SIGABRT}}) {
    expect_verdict({.process = exited(exit, Phase::test)}, Status::crashed, {"ended"});
  }
  expect_verdict({.process = exited({}, Phase::test)}, Status::passed);
  expect_verdict({.process = exited({}, Phase::test), .device_fault = "E"}, Status::failed,
                 {"the device faulted with E"});
  expect_verdict({.process = exited({}, Phase::test), .totals_suffice = true}, Status::crashed,
                 {"ended"});
}

TEST(Verdict, SetUpCrashesByASignalOrByABadExitInsideASuite) {
  const auto setup = [](support::Exit exit, Phase phase) {
    return Evidence{.is_case = false, .process = exited(exit, phase)};
  };
  expect_verdict(setup({1, 0}, Phase::program), Status::passed);
  expect_verdict(setup({0, SIGSEGV}, Phase::program), Status::crashed, {"ended"});
  expect_verdict(setup({0, 0}, Phase::suite_set_up), Status::passed);
  expect_verdict(setup({1, 0}, Phase::suite_set_up), Status::crashed, {"ended"});
  expect_verdict(setup({1, 0}, Phase::suite_tear_down), Status::crashed, {"ended"});
}

TEST(Verdict, AFailedAssertionFailsSetUpButLeavesACaseToItsFramework) {
  Evidence evidence{.reported_status = Status::passed, .assertion_failed = true};
  expect_verdict(evidence, Status::passed);
  evidence.is_case = false;
  expect_verdict(evidence, Status::failed);
}

TEST(Verdict, TheSupervisorsOwnKillsAreToldApart) {
  expect_verdict({.process = {Fate::killed_as_hung, "late"}}, Status::hung, {"late"});
  expect_verdict({.process = {Fate::killed_out_of_time, "late"}}, Status::crashed, {"late"});
  Evidence tear_down{.is_case = false,
                     .process = {Fate::killed_after_fault, "ended", {0, SIGKILL}, Phase::test}};
  expect_verdict(tear_down, Status::passed);
  tear_down.device_fault = "E";
  expect_verdict(tear_down, Status::failed, {"the device faulted with E"});
}

TEST(Verdict, AnAbandonedJournalCrashesItsOpenCaseButNotItsSetUp) {
  const ProcessFate lost{Fate::killed_with_supervisor, "lost"};
  expect_verdict({.process = lost}, Status::crashed, {"lost"});
  expect_verdict({.is_case = false, .process = lost}, Status::passed);
}

TEST(Verdict, ACaseWhoseEndTheJournalLostDoesNotFail) {
  expect_verdict({.process = {Fate::running, "lost"}}, Status::passed);
}

TEST(Verdict, AProgramIsJudgedByItsExitStatus) {
  const auto program = [](const ProcessFate& process) {
    return Evidence{
        .program_is_the_case = true, .reported_status = Status::passed, .process = process};
  };
  expect_verdict(program(exited({0, 0}, Phase::test)), Status::passed);
  expect_verdict(program(exited({3, 0}, Phase::program)), Status::failed, {"ended"});
  expect_verdict(program(exited({0, SIGSEGV}, Phase::program)), Status::crashed, {"ended"});
  expect_verdict(program({Fate::killed_as_hung, "late"}), Status::hung, {"late"});
  expect_verdict(program({Fate::killed_with_supervisor, "lost"}), Status::passed);
}

TEST(Verdict, AFaultFailsEvenASkippedCaseAndLeavesACrashACrash) {
  expect_verdict({.reported_status = Status::skipped, .device_fault = "E"}, Status::failed,
                 {"the device faulted with E"});
  expect_verdict({.process = exited({0, SIGABRT}, Phase::test),
                  .device_fault = "E",
                  .failing_findings = {"f"}},
                 Status::crashed, {"ended", "the device faulted with E", "f"});
}

TEST(Verdict, StrictFailsOnlyAPassingCaseThatWasToBeCaptured) {
  Evidence evidence = strict_case();
  expect_verdict(evidence, Status::passed);
  evidence.capture_complete = false;
  evidence.capture_gaps = "torn";
  expect_verdict(evidence, Status::failed, {"GPUHARNESS_STRICT: the capture is incomplete: torn"});

  const auto changed = [&](auto change) {
    Evidence copy = evidence;
    change(copy);
    return copy;
  };
  expect_verdict(changed([](Evidence& e) { e.strict = false; }), Status::passed);
  expect_verdict(changed([](Evidence& e) { e.capture_expected = false; }), Status::passed);
  expect_verdict(changed([](Evidence& e) { e.reported_status = Status::skipped; }),
                 Status::skipped);
  expect_verdict(changed([](Evidence& e) { e.failing_findings = {"f"}; }), Status::failed, {"f"});
}

TEST(Verdict, StrictAsksOnlyForExactTotalsOfABenchmark) {
  Evidence evidence = strict_case();
  evidence.totals_suffice = true;
  evidence.capture_complete = false;
  evidence.capture_gaps = "cut";
  evidence.first_write_error = "disk full";
  expect_verdict(evidence, Status::passed);
  evidence.totals_exact = false;
  expect_verdict(evidence, Status::failed, {"GPUHARNESS_STRICT: the capture is incomplete: cut"});
}

TEST(Verdict, AWriteErrorFailsACaseOnlyIfStrict) {
  Evidence evidence = strict_case();
  evidence.first_write_error = "disk full";
  expect_verdict(evidence, Status::failed,
                 {"GPUHARNESS_STRICT: the capture is incomplete: disk full"});
  evidence.strict = false;
  expect_verdict(evidence, Status::passed);
}

TEST(Verdict, AnUnrecordedCaseFailsOnlyIfStrict) {
  expect_verdict({.why_unrecorded = "no room"}, Status::passed);
  expect_verdict({.strict = true, .why_unrecorded = "no room"}, Status::failed,
                 {"GPUHARNESS_STRICT: no room"});
}

TEST(Verdict, WhatAReplayFindsFollowsThePreliminaryFailures) {
  Evidence evidence = strict_case();
  evidence.capture_complete = false;
  evidence.capture_gaps = "torn";
  evidence.failing_replay_findings = {"leak"};
  EXPECT_EQ(judge(evidence).failure_message(),
            "GPUHARNESS_STRICT: the capture is incomplete: torn\nleak");
}

TEST(JudgedScope, JudgingAgainReplacesOnlyTheHarnesssFailures) {
  JudgedScope scope{.evidence = {.reported_status = Status::failed, .device_fault = "E"}};
  Result& result = scope.attempt.result;
  result.totals.launches = 7;
  result.failures = {{"own", "a.cu", 3}};
  scope.apply_verdict();
  scope.evidence.failing_replay_findings = {"leak"};
  scope.apply_verdict();

  os::Strings messages;
  for (const auto& failure : result.failures) messages.push_back(failure.message);
  EXPECT_EQ(messages, (os::Strings{"own", "the device faulted with E", "leak"}));
  EXPECT_EQ(result.failures.back().launches_before, 7U);
  EXPECT_EQ(result.status, Status::failed);
}

TEST(JudgedScope, TheRulesSayHowFarAFindingGoes) {
  const auto with_leak = [](const std::string& action) {
    settings::Rules rules;
    rules.add("leak=" + action, "test");
    JudgedScope scope{.evidence = {.reported_status = Status::passed}};
    scope.add_finding({"leak", "8 bytes"}, JudgedScope::FoundBy::replay, rules);
    scope.apply_verdict();
    return std::tuple(scope.attempt.result.findings.size(), scope.console_findings.size(),
                      scope.verdict.failure_message());
  };
  EXPECT_EQ(with_leak("off"), std::tuple(0U, 0U, ""));
  EXPECT_EQ(with_leak("note"), std::tuple(1U, 0U, ""));
  EXPECT_EQ(with_leak("warn"), std::tuple(1U, 1U, ""));
  EXPECT_EQ(with_leak("fail"), std::tuple(1U, 1U, "8 bytes [leak]"));
}

}  // namespace
}  // namespace gpuharness::results
