#include <gtest/gtest.h>

#include "findings_of.hpp"

namespace gpuharness::test {
namespace {

constexpr std::uint32_t legacy_stream = 1;

/// A case on a device with 100 multiprocessors, which knows its legacy default stream.
ScopeBuilder case_on_known_device() {
  ScopeBuilder builder;
  builder.add(journal::Device{.multiprocessors = 100});
  builder.add(journal::Label{.what = journal::Labelled::legacy_stream, .id = legacy_stream});
  return builder;
}

TEST(PageableAsyncCopy, CountsTheCopiesAndPointsToTheFirst) {
  ScopeBuilder builder;
  const auto first = builder.copy(4096, "cudaMemcpyAsync");
  builder.copy(8192, "cudaMemcpyAsync");
  ASSERT_EQ(broken_rules(builder), "pageable-async-copy");
  const auto finding = findings_of(builder)[0];
  EXPECT_TRUE(finding.message.starts_with("2 asynchronous copies use pageable"));
  EXPECT_EQ(finding.bytes, 4096U);
  EXPECT_EQ(finding.correlation, first);
  EXPECT_EQ(finding.kernel, "");
}

TEST(PageableAsyncCopy, SparesPinnedAndBlockingCopies) {
  ScopeBuilder builder;
  builder.copy(4096, "cudaMemcpyAsync", "Memcpy HtoD (pinned)");
  builder.copy(4096, "cudaMemcpy");
  EXPECT_EQ(broken_rules(builder), "");
}

TEST(TinyCopies, Needs64CopiesOfAtMostOneKibibyte) {
  const auto rules_for = [](int copies, std::uint64_t bytes) {
    ScopeBuilder builder;
    for (int i = 0; i < copies; ++i) builder.copy(bytes);
    return broken_rules(builder);
  };
  EXPECT_EQ(rules_for(64, 1024), "tiny-copies");
  EXPECT_EQ(rules_for(63, 1024), "");
  EXPECT_EQ(rules_for(64, 1025), "");
}

TEST(DefaultStream, NamesTheFirstKernelOnTheLegacyStream) {
  ScopeBuilder builder = case_on_known_device();
  builder.kernel("elsewhere");
  builder.kernel("first", {.stream = legacy_stream});
  builder.kernel("second", {.stream = legacy_stream});
  ASSERT_EQ(broken_rules(builder), "default-stream");
  EXPECT_EQ(findings_of(builder)[0].kernel, "first");
}

TEST(DefaultStream, NeedsKernelsOnBothKindsOfStream) {
  ScopeBuilder only_legacy = case_on_known_device();
  only_legacy.kernel("k", {.stream = legacy_stream});
  only_legacy.kernel("in_graph", {.graph = 1});
  only_legacy.copy(4096);
  EXPECT_EQ(broken_rules(only_legacy), "");

  ScopeBuilder only_others = case_on_known_device();
  only_others.kernel("k", {.stream = 7});
  only_others.kernel("k", {.stream = 8});
  EXPECT_EQ(broken_rules(only_others), "");
}

std::string rules_for_call_in_loop(const std::string& call, int launches, CallSpec spec = {},
                                   journal::ScopeKind kind = journal::ScopeKind::test) {
  ScopeBuilder builder(kind);
  builder.kernel("k");  // This launch follows no such call, and must not be counted.
  for (int i = 0; i < launches; ++i) {
    builder.call(call, spec);
    builder.kernel("k");
  }
  return broken_rules(builder);
}

TEST(AllocationInLoop, Needs16Launches) {
  EXPECT_EQ(rules_for_call_in_loop("cudaMalloc", 16), "allocation-in-loop");
  EXPECT_EQ(rules_for_call_in_loop("cuMemAlloc_v2", 16), "allocation-in-loop");
  EXPECT_EQ(rules_for_call_in_loop("cudaMalloc", 15), "");
}

TEST(AllocationInLoop, SparesStreamOrderedAllocationsAndOtherThreads) {
  EXPECT_EQ(rules_for_call_in_loop("cudaMallocAsync", 20), "");
  EXPECT_EQ(rules_for_call_in_loop("cudaMalloc", 20, {.thread = 2}), "");
}

TEST(AllocationInLoop, SparesAllocationsBeforeTheLoopAndDifferentKernels) {
  ScopeBuilder hoisted;
  for (int i = 0; i < 20; ++i) hoisted.call("cudaMalloc");
  for (int i = 0; i < 20; ++i) hoisted.kernel("k");
  EXPECT_EQ(broken_rules(hoisted), "");

  ScopeBuilder pipeline;
  for (int i = 0; i < 20; ++i) {
    pipeline.call("cudaMalloc");
    pipeline.kernel("stage" + std::to_string(i));
  }
  EXPECT_EQ(broken_rules(pipeline), "");
}

TEST(SyncInLoop, Needs16LaunchesInATest) {
  EXPECT_EQ(rules_for_call_in_loop("cudaStreamSynchronize", 16), "sync-in-loop");
  EXPECT_EQ(rules_for_call_in_loop("cudaStreamSynchronize", 15), "");
  EXPECT_EQ(rules_for_call_in_loop("cudaStreamSynchronize", 16, {}, journal::ScopeKind::timed_loop),
            "");
}

TEST(SyncInLoop, ReportsOnlyTheWorstKernel) {
  ScopeBuilder builder;
  for (int i = 0; i < 36; ++i) {
    builder.call("cudaDeviceSynchronize");
    builder.kernel(i < 16 ? "bad" : "worse");
  }
  const auto findings = findings_of(builder);
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].kernel, "worse");
  EXPECT_TRUE(findings[0].message.starts_with("cudaDeviceSynchronize comes before 20 launches"));
}

/// The device is idle for exactly `gap_ns` before the kernel starts.
void add_kernel_after_gap(ScopeBuilder& builder, const std::string& name, std::uint64_t gap_ns) {
  builder.now += gap_ns - 1;  // The launch call takes the last nanosecond.
  builder.kernel(name);
}

TEST(IdleGap, NeedsOver50MillisecondsBetweenWork) {
  const auto rules_for = [](std::uint64_t gap_ns) {
    ScopeBuilder builder;
    add_kernel_after_gap(builder, "first", 900 * millisecond);
    add_kernel_after_gap(builder, "second", gap_ns);
    return broken_rules(builder);
  };
  EXPECT_EQ(rules_for(50 * millisecond), "");
  EXPECT_EQ(rules_for(50 * millisecond + 1), "idle-gap");
}

TEST(IdleGap, ReportsOnlyTheLongest) {
  ScopeBuilder builder;
  builder.kernel("a");
  add_kernel_after_gap(builder, "b", 60 * millisecond);
  add_kernel_after_gap(builder, "c", 80 * millisecond);
  add_kernel_after_gap(builder, "d", 70 * millisecond);
  const auto findings = findings_of(builder);
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].kernel, "c");
  EXPECT_TRUE(findings[0].message.starts_with("the device was idle for 80 ms"));
}

TEST(IdleGap, IsFilledByWorkOnAnotherStream) {
  ScopeBuilder builder;
  const auto start = builder.now;
  builder.kernel("long", {.ns = 100 * millisecond, .stream = 8});
  builder.now = start + microsecond;
  builder.kernel("short");
  add_kernel_after_gap(builder, "short", 120 * millisecond);
  EXPECT_EQ(broken_rules(builder), "");
}

TEST(LocalMemory, ReportsEachKernelThatUsesAnyOnce) {
  ScopeBuilder builder;
  builder.kernel("clean");
  builder.kernel("spills", {.local_bytes = 1});
  builder.kernel("spills", {.local_bytes = 1});
  ASSERT_EQ(broken_rules(builder), "local-memory");
  EXPECT_EQ(findings_of(builder)[0].kernel, "spills");
  EXPECT_EQ(findings_of(builder)[0].bytes, 1U);
}

TEST(SmallGrid, NeedsAMillisecondOnFewerThanHalfOfTheMultiprocessors) {
  const auto rules_for = [](std::uint32_t blocks, std::uint64_t ns) {
    ScopeBuilder builder = case_on_known_device();
    builder.kernel("k", {.ns = ns, .blocks = blocks});
    return broken_rules(builder);
  };
  EXPECT_EQ(rules_for(49, millisecond), "small-grid");
  EXPECT_EQ(rules_for(50, millisecond), "");
  EXPECT_EQ(rules_for(49, millisecond - 1), "");
}

TEST(SmallGrid, IsSilentOnAnUnknownDevice) {
  ScopeBuilder builder;
  builder.kernel("k", {.ns = millisecond, .blocks = 1});
  EXPECT_EQ(broken_rules(builder), "");
}

TEST(KernelRules, EachStopsAfterTenKernels) {
  ScopeBuilder builder = case_on_known_device();
  for (int i = 0; i < 11; ++i) {
    builder.kernel("k" + std::to_string(i), {.ns = millisecond, .blocks = 1, .local_bytes = 8});
  }
  const auto findings = findings_of(builder);
  ASSERT_EQ(findings.size(), 20U);
  EXPECT_EQ(findings.back().kernel, "k9");
}

TEST(Rules, ListTheirFindingsInAFixedOrder) {
  ScopeBuilder builder = case_on_known_device();
  builder.kernel("narrow", {.ns = millisecond, .blocks = 1});
  builder.kernel("spills", {.stream = legacy_stream, .local_bytes = 8});
  add_kernel_after_gap(builder, "k", 60 * millisecond);
  for (int i = 0; i < 64; ++i) {
    builder.call("cudaMalloc");
    builder.call("cudaDeviceSynchronize");
    builder.copy(4, "cudaMemcpyAsync");
    builder.kernel("k");
  }
  builder.call("cudaFree", {.result = 1});
  builder.notice(journal::NoticeKind::finding, "gpu-shared: 1 other process");
  builder.end({.iterations = 1, .host_ns = 1});
  EXPECT_EQ(broken_rules(builder),
            "gpu-shared launch-only-timing unhandled-error work-still-running pageable-async-copy "
            "tiny-copies default-stream allocation-in-loop sync-in-loop idle-gap small-grid "
            "local-memory");
}

}  // namespace
}  // namespace gpuharness::test
