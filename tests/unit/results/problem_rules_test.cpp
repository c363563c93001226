#include <gtest/gtest.h>

#include "common/os/stack.hpp"
#include "findings_of.hpp"

namespace gpuharness::test {
namespace {

using journal::NoticeKind;
using journal::ScopeKind;
using journal::Status;

TEST(Rules, JudgeOnlyACaseThatRanToItsEnd) {
  const auto with_error = [] {
    ScopeBuilder builder;
    builder.call("cudaMalloc", {.result = 2});
    return builder;
  };
  ScopeBuilder failed = with_error();
  failed.end({.status = Status::failed});
  EXPECT_EQ(broken_rules(failed), "unhandled-error");

  ScopeBuilder skipped = with_error();
  skipped.end({.status = Status::skipped});
  EXPECT_EQ(broken_rules(skipped), "");

  ScopeBuilder faulted = with_error();
  faulted.fault();
  EXPECT_EQ(broken_rules(faulted), "");

  const ScopeBuilder crashed = with_error();
  EXPECT_TRUE(analysis::apply_rules(crashed.scope, crashed.names).empty());
}

TEST(GpuHealth, PassesOnWhatTheTestProcessFound) {
  ScopeBuilder builder(ScopeKind::timed_loop);
  builder.notice(NoticeKind::finding, "gpu-throttled: the GPU was slowed: by heat");
  builder.notice(NoticeKind::finding, "gpu-shared: 1 other process");
  EXPECT_EQ(broken_rules(builder), "gpu-throttled gpu-shared");
  EXPECT_EQ(findings_of(builder)[0].message, "the GPU was slowed: by heat");
}

TEST(GpuHealth, IgnoresOtherNotices) {
  ScopeBuilder builder(ScopeKind::timed_loop);
  builder.notice(NoticeKind::remark, "gpu-shared: only a remark");
  builder.notice(NoticeKind::finding, "a text without a rule");
  EXPECT_EQ(broken_rules(builder), "");
}

/// The loop keeps the GPU busy for a millisecond.
std::string rules_for_loop(std::uint64_t host_ns, const std::string& name = "Sort/8") {
  ScopeBuilder builder(ScopeKind::timed_loop, name);
  builder.kernel("k", {.ns = millisecond});
  builder.end({.iterations = 1, .host_ns = host_ns});
  return broken_rules(builder);
}

TEST(LaunchOnlyTiming, FiresBelowFourFifthsOfTheGpuTime) {
  EXPECT_EQ(rules_for_loop(800 * microsecond - 1), "launch-only-timing");
  EXPECT_EQ(rules_for_loop(800 * microsecond), "");
}

TEST(LaunchOnlyTiming, SparesABenchmarkThatTimesItself) {
  EXPECT_EQ(rules_for_loop(microsecond, "Sort/8/manual_time"), "");
}

TEST(UnhandledError, NamesTheLastErrorOfTheCase) {
  ScopeBuilder builder;
  builder.call("cudaMemcpy", {.result = 1});
  const auto correlation = builder.call("cudaMalloc", {.result = 2});
  const auto findings = findings_of(builder);
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_TRUE(findings[0].message.starts_with("cudaMalloc failed with cudaErrorMemoryAllocation"));
  EXPECT_EQ(findings[0].correlation, correlation);
}

TEST(UnhandledError, GivesTheNumberOfARareError) {
  ScopeBuilder builder;
  builder.call("cudaMalloc", {.result = 999});
  EXPECT_TRUE(findings_of(builder).at(0).message.starts_with("cudaMalloc failed with error 999 "));
}

TEST(UnhandledError, IsClearedOnlyByGetLastErrorOnItsThread) {
  const auto rules_after = [](const std::string& call, std::uint32_t thread) {
    ScopeBuilder builder;
    builder.call("cudaMalloc", {.result = 2});
    builder.call(call, {.result = 2, .thread = thread});
    return broken_rules(builder);
  };
  EXPECT_EQ(rules_after("cudaGetLastError", case_thread), "");
  EXPECT_EQ(rules_after("cudaPeekAtLastError", case_thread), "unhandled-error");
  EXPECT_EQ(rules_after("cudaGetLastError", 2), "unhandled-error");
}

TEST(UnhandledError, CountsOnlyLaunchesOnOtherThreads) {
  ScopeBuilder allocation;
  allocation.call("cudaMalloc", {.result = 2, .thread = 2});
  EXPECT_EQ(broken_rules(allocation), "");

  ScopeBuilder launch;
  launch.call("cudaLaunchKernel", {.result = 9, .thread = 2});
  EXPECT_EQ(broken_rules(launch), "unhandled-error");
}

TEST(UnhandledError, IgnoresCallsThatLeaveNoRuntimeError) {
  constexpr std::uint16_t not_ready = 600;
  ScopeBuilder builder;
  builder.call("cuMemAlloc", {.result = 2, .is_driver = true});
  builder.call("cudaStreamQuery", {.result = not_ready});
  builder.call("cudaDeviceSynchronize", {.returns = false});
  EXPECT_EQ(broken_rules(builder), "");
}

std::string rules_for_kernel_ending_late(std::uint64_t late_ns, ScopeKind kind = ScopeKind::test) {
  ScopeBuilder builder(kind);
  builder.kernel("k", {.ns = 500 * microsecond});
  builder.end({.host_ns = builder.now - late_ns - builder.scope.begin->time});
  return broken_rules(builder);
}

TEST(WorkStillRunning, AllowsATenthOfAMillisecond) {
  EXPECT_EQ(rules_for_kernel_ending_late(0), "");
  EXPECT_EQ(rules_for_kernel_ending_late(100 * microsecond), "");
  EXPECT_EQ(rules_for_kernel_ending_late(100 * microsecond + 1), "work-still-running");
  EXPECT_EQ(rules_for_kernel_ending_late(400 * microsecond, ScopeKind::timed_loop), "");
}

TEST(WorkStillRunning, NamesTheFirstLateKernel) {
  ScopeBuilder builder;
  builder.kernel("early");
  builder.kernel("late", {.ns = 500 * microsecond});
  builder.kernel("later");
  builder.end({.host_ns = 20 * microsecond});
  const auto findings = findings_of(builder);
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].kernel, "late");
  EXPECT_EQ(findings[0].launch, 2U);
}

TEST(WorkStillRunning, SeesAnUnfinishedKernelPastTheEventLimit) {
  ScopeBuilder builder;
  builder.limits.events = 1;
  builder.kernel("early");
  builder.kernel("endless", {.finishes = false});
  EXPECT_EQ(findings_of(builder).at(0).kernel, "endless");
}

}  // namespace
}  // namespace gpuharness::test
