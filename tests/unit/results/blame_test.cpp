#include "tool/analysis/blame.hpp"

#include <gtest/gtest.h>

#include "scope_builder.hpp"

namespace gpuharness::test {
namespace {

analysis::Fault fault_in(ScopeBuilder& builder) {
  builder.fault();
  return analysis::blame_fault(builder.scope, builder.names);
}

analysis::Fault hang_in(const ScopeBuilder& builder, bool has_device_records = true,
                        const os::Stack& stack = {}, bool waits_for_device = false) {
  return analysis::blame_hang(builder.scope, builder.names, has_device_records,
                              {stack, waits_for_device}, "/b/tests");
}

TEST(BlameFault, SuspectsLaunchesSinceTheLastDeviceWaitNewestFirst) {
  ScopeBuilder builder;
  builder.launch("cleared");
  builder.call("cudaDeviceSynchronize");
  builder.launch("a");
  builder.launch("b");
  builder.launch("a");
  builder.refused_launch("never_ran");
  const auto fault = fault_in(builder);
  EXPECT_EQ(fault.error, "CUDA_ERROR_ILLEGAL_ADDRESS");
  EXPECT_EQ(fault.kernel, "");
  EXPECT_EQ(fault.candidates, (os::Strings{"a", "b"}));
  EXPECT_FALSE(fault.is_hang());
}

TEST(BlameFault, OnlyASuccessfulWaitForTheWholeDeviceClearsAKernel) {
  ScopeBuilder builder;
  builder.launch("a");
  builder.call("cudaStreamSynchronize");
  builder.call("cudaDeviceSynchronize", {.result = 700});
  builder.call("cudaDeviceSynchronize", {.returns = false});
  builder.launch("b");
  EXPECT_EQ(fault_in(builder).candidates, (os::Strings{"b", "a"}));
}

TEST(BlameFault, ListsTheNewestEightEvenPastTheEventLimit) {
  ScopeBuilder builder;
  builder.limits.events = 2;
  for (int i = 1; i <= 9; ++i) builder.launch("k" + std::to_string(i));
  const auto candidates = fault_in(builder).candidates;
  ASSERT_EQ(candidates.size(), 8U);
  EXPECT_EQ(candidates.front(), "k9");
  EXPECT_EQ(candidates.back(), "k2");
}

TEST(BlameFault, SuspectsABlockingLaunchThatReturnedTheError) {
  ScopeBuilder builder;
  builder.refused_launch("blocking");
  EXPECT_EQ(fault_in(builder).candidates, os::Strings{"blocking"});
}

TEST(BlameHang, BlamesTheOldestUnfinishedKernel) {
  ScopeBuilder builder;
  builder.kernel("done");
  builder.kernel("spins", {.stream = 7, .finishes = false});
  builder.kernel("queued_behind", {.stream = 7, .finishes = false});
  builder.kernel("on_other_stream", {.stream = 8, .finishes = false});
  const auto fault = hang_in(builder);
  EXPECT_TRUE(fault.is_hang());
  EXPECT_EQ(fault.kernel, "spins");
  EXPECT_EQ(fault.launch, 2U);
  EXPECT_EQ(fault.stream, 7U);
  EXPECT_EQ(fault.candidates, os::Strings{"on_other_stream"});
  EXPECT_FALSE(fault.gpu_idle);
}

TEST(BlameHang, GivesOnlyCandidatesWithoutDeviceRecords) {
  ScopeBuilder builder;
  builder.launch("a");
  const auto fault = hang_in(builder, false);
  EXPECT_EQ(fault.kernel, "");
  EXPECT_EQ(fault.candidates, os::Strings{"a"});
  EXPECT_FALSE(fault.gpu_idle);
}

TEST(BlameHang, CallsTheGpuIdleOnlyIfItCouldBeSeen) {
  ScopeBuilder builder;
  EXPECT_TRUE(hang_in(builder, false).gpu_idle);
  builder.kernel("done");
  EXPECT_TRUE(hang_in(builder).gpu_idle);
  builder.notice(journal::NoticeKind::unavailable, "CUPTI is not installed");
  EXPECT_FALSE(hang_in(builder).gpu_idle);
}

TEST(BlameHang, PrefersTheStuckCallOfTheCasesOwnThread) {
  ScopeBuilder builder;
  builder.call("cudaEventSynchronize", {.thread = 2, .returns = false});
  EXPECT_EQ(hang_in(builder).host_call, "cudaEventSynchronize");
  builder.call("cudaMemcpy", {.returns = false});
  builder.call("cudaFree", {.thread = 3, .returns = false});
  EXPECT_EQ(hang_in(builder).host_call, "cudaMemcpy");
}

TEST(BlameHang, PlacesAHostHangInTheUsersOwnCode) {
  const os::Stack stack{
      {.object = "/usr/lib/libc.so.6", .function = "nanosleep"},
      {.object = "/b/tests", .function = "std::this_thread::sleep_for()"},
      {.object = "/b/tests", .function = "poll_flag()", .file = "a.cpp", .line = 12},
      {.object = "/b/tests", .function = "Suite_Case_Test::TestBody()"},
      {.object = "/b/tests", .function = "testing::internal::HandleExceptionsInMethod()"},
      {.object = "/b/tests", .function = "main"}};
  ScopeBuilder builder;
  const auto on_host = hang_in(builder, true, stack);
  EXPECT_EQ(on_host.host_call, "std::this_thread::sleep_for()");
  EXPECT_EQ(on_host.host_stack, (os::Strings{stack[2].describe(), stack[3].describe()}));
  EXPECT_EQ(on_host.file, "a.cpp");
  EXPECT_EQ(on_host.line, 12U);
  EXPECT_EQ(hang_in(builder, true, {stack[2]}).host_call, "the program's own code");

  builder.kernel("spins", {.finishes = false});
  EXPECT_EQ(hang_in(builder, true, stack).line, 0U);
}

TEST(BlameHang, TheDriversReadingOfTheClockIsNotTheUsersCode) {
  const os::Stack stack{{.object = "linux-vdso.so.1", .function = "clock_gettime"},
                        {.object = "/x/libcuda.so.1", .function = "cuCtxSynchronize"},
                        {.object = "/b/tests", .function = "wait()", .file = "a.cpp", .line = 5}};
  EXPECT_EQ(hang_in(ScopeBuilder(), true, stack).host_stack, os::Strings{stack[2].describe()});
}

TEST(BlameHang, RecognisesTheWaitAtTheEndOfACase) {
  const os::Stack stack{{.object = "/b/libgpuharness.so.0"}, {.object = "/b/tests"}};
  ScopeBuilder builder;
  // An idle GPU has no work left to wait for.
  EXPECT_EQ(hang_in(builder, true, stack, true).host_call, "a call into libgpuharness");

  builder.kernel("spins", {.finishes = false});
  const auto fault = hang_in(builder, true, stack, true);
  EXPECT_EQ(fault.host_call, "gpuharness's wait for the work that was left running");
  EXPECT_TRUE(fault.host_stack.empty());
}

TEST(BlameHang, FramesOfTheHarnessAreNoWaitForTheDevice) {
  const os::Frame driver{.object = "/usr/lib/libcuda.so.1"};
  const os::Frame harness{.object = "/b/libgpuharness.so.1", .function = "on_copy"};
  const os::Frame runtime{.object = "/b/tests", .function = "cudaMemcpy"};
  const os::Frame user{.object = "/b/tests", .function = "fetch()", .file = "a.cpp", .line = 12};
  ScopeBuilder builder;
  builder.kernel("spins", {.finishes = false});
  const auto in_a_copy = hang_in(builder, true, {driver, harness, runtime, user});
  EXPECT_EQ(in_a_copy.host_call, "cudaMemcpy");
  EXPECT_EQ(in_a_copy.host_stack, os::Strings{user.describe()});
  EXPECT_EQ(hang_in(builder, true, {harness, user}).host_call, "a call into libgpuharness");
  // Another thread may be the one that waits.
  EXPECT_EQ(hang_in(builder, true, {runtime, user}, true).host_call, "cudaMemcpy");
}

}  // namespace
}  // namespace gpuharness::test
