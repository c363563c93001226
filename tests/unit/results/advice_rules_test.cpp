#include <gtest/gtest.h>

#include "findings_of.hpp"

namespace gpuharness::test {
namespace {

constexpr std::uint32_t legacy_stream = 1;
constexpr std::uint64_t large_copy = 1 << 20;

/// A case on a device with 100 multiprocessors, which knows its legacy default stream.
ScopeBuilder case_on_known_device() {
  ScopeBuilder builder;
  builder.add(journal::Device{.multiprocessors = 100});
  builder.add(journal::Label{.what = journal::Labelled::legacy_stream, .id = legacy_stream});
  return builder;
}

constexpr const char* pageable = "Memcpy HtoD (pageable)";

TEST(PageableAsyncCopy, CountsTheCopiesAndPointsToTheLongest) {
  ScopeBuilder builder;
  builder.copy(large_copy, "cudaMemcpyAsync", pageable, millisecond);
  const auto longest = builder.copy(2 * large_copy, "cudaMemcpyAsync", pageable, 2 * millisecond);
  builder.kernel("k", {.ns = millisecond});
  ASSERT_EQ(broken_rules(builder), "pageable-async-copy");
  const auto finding = findings_of(builder)[0];
  EXPECT_EQ(
      finding.message,
      "2 asynchronous copies use pageable host memory, and may block the host (3.00 ms against "
      "4.00 ms of GPU time); allocate it with cudaMallocHost");
  EXPECT_EQ(finding.bytes, 2 * large_copy);
  EXPECT_EQ(finding.correlation, longest);
  EXPECT_EQ(finding.kernel, "");
}

TEST(PageableAsyncCopy, SparesPinnedBlockingAndSmallCopies) {
  ScopeBuilder builder;
  builder.copy(large_copy, "cudaMemcpyAsync", "Memcpy HtoD", millisecond);
  builder.copy(large_copy, "cudaMemcpy", pageable, millisecond);
  builder.copy(4096, "cudaMemcpyAsync", pageable, millisecond);
  EXPECT_EQ(broken_rules(builder), "");
}

TEST(Advice, NeedsAFifthOfTheGpuTimeAndHalfAMillisecond) {
  const auto rules_for = [](std::uint64_t cost_ns, std::uint64_t other_ns) {
    ScopeBuilder builder;
    builder.copy(large_copy, "cudaMemcpyAsync", pageable, cost_ns);
    builder.kernel("k", {.ns = other_ns});
    return broken_rules(builder);
  };
  EXPECT_EQ(rules_for(millisecond, 4 * millisecond), "pageable-async-copy");
  EXPECT_EQ(rules_for(millisecond, 4 * millisecond + 5), "");
  EXPECT_EQ(rules_for(millisecond / 2, 1), "pageable-async-copy");
  EXPECT_EQ(rules_for(millisecond / 2 - 1, 1), "");
}

TEST(Advice, ComparesWithTheKeptRecordsOfALargeCase) {
  ScopeBuilder builder;
  builder.limits.events = 2;
  builder.copy(large_copy, "cudaMemcpyAsync", pageable, millisecond);
  for (int i = 0; i < 20; ++i) builder.kernel("k", {.ns = millisecond});
  EXPECT_EQ(broken_rules(builder), "pageable-async-copy");
}

TEST(TinyCopies, Needs64CopiesOfAtMostOneKibibyteInARow) {
  const auto rules_for = [](int copies, std::uint64_t bytes, bool kernels_between = false) {
    ScopeBuilder builder;
    for (int i = 0; i < copies; ++i) {
      builder.copy(bytes, "cudaMemcpy", pageable, 10 * microsecond);
      if (kernels_between) builder.kernel("k", {.ns = 1});
    }
    return broken_rules(builder);
  };
  EXPECT_EQ(rules_for(64, 1024), "tiny-copies");
  EXPECT_EQ(rules_for(63, 1024), "");
  EXPECT_EQ(rules_for(64, 1025), "");
  EXPECT_EQ(rules_for(200, 4, /*kernels_between=*/true), "");
}

/// Two kernels of a millisecond. The second is launched at once, or after the first has finished.
ScopeBuilder two_kernels(std::uint32_t first, std::uint32_t second, bool queued_together,
                         std::uint64_t second_waits_ns = millisecond) {
  ScopeBuilder builder = case_on_known_device();
  const auto start = builder.now;
  builder.kernel("first", {.ns = millisecond, .stream = first});
  if (queued_together) builder.now = start + 1;
  builder.kernel("second", {.ns = millisecond, .stream = second, .queued_ns = second_waits_ns});
  return builder;
}

TEST(DefaultStream, NamesTheLegacyKernelOfAPairThatRanInTurn) {
  ScopeBuilder holds = two_kernels(legacy_stream, 7, true);
  ASSERT_EQ(broken_rules(holds), "default-stream");
  EXPECT_EQ(findings_of(holds)[0].kernel, "first");
  ScopeBuilder is_held = two_kernels(7, legacy_stream, true);
  EXPECT_EQ(findings_of(is_held).at(0).kernel, "second");
}

TEST(DefaultStream, SparesKernelsThatCouldNotOrDidOverlap) {
  for (ScopeBuilder builder :
       {two_kernels(legacy_stream, legacy_stream, true), two_kernels(7, 8, true),
        two_kernels(legacy_stream, 7, false), two_kernels(legacy_stream, 7, true, 0)}) {
    EXPECT_EQ(broken_rules(builder), "");
  }
}

std::string rules_for_call_in_loop(const std::string& call, int launches, CallSpec spec = {},
                                   journal::ScopeKind kind = journal::ScopeKind::test) {
  ScopeBuilder builder(kind);
  builder.kernel("k");  // This launch follows no such call, and must not be counted.
  if (spec.ns == 1) spec.ns = 10 * microsecond;
  for (int i = 0; i < launches; ++i) {
    builder.call("cudaFree", {.thread = spec.thread});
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

TEST(LaunchLoops, SpareCallsThatCostLittleBesideTheKernels) {
  EXPECT_EQ(rules_for_call_in_loop("cudaMalloc", 20, {.ns = microsecond}), "");
  EXPECT_EQ(rules_for_call_in_loop("cudaDeviceSynchronize", 20, {.ns = microsecond}), "");
}

TEST(LaunchLoops, SpareATestsOwnLoopOverSizesOrInputs) {
  const auto rules_for = [](std::uint64_t bytes_step, std::uint32_t blocks_step, bool reads_back) {
    ScopeBuilder builder;
    for (std::uint32_t i = 0; i < 20; ++i) {
      builder.allocate(0x1000, 64 + i * bytes_step);
      builder.kernel("k", {.ns = 1, .blocks = 1 + i * blocks_step});
      builder.call("cudaDeviceSynchronize");
      if (reads_back) builder.copy(4096, "cudaMemcpy", "Memcpy DtoH", 1);
      builder.release(0x1000);
    }
    return broken_rules(builder);
  };
  EXPECT_EQ(rules_for(0, 0, false), "allocation-in-loop sync-in-loop");
  EXPECT_EQ(rules_for(4, 0, false), "");
  EXPECT_EQ(rules_for(0, 1, false), "");
  EXPECT_EQ(rules_for(0, 0, true), "");
}

TEST(AllocationInLoop, SparesAllocationsBeforeTheLoopAndDifferentKernels) {
  ScopeBuilder hoisted;
  for (int i = 0; i < 20; ++i) hoisted.call("cudaMalloc", {.ns = millisecond});
  for (int i = 0; i < 20; ++i) hoisted.kernel("k");
  EXPECT_EQ(broken_rules(hoisted), "");

  ScopeBuilder pipeline;
  for (int i = 0; i < 20; ++i) {
    pipeline.call("cudaMalloc", {.ns = millisecond});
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

TEST(SyncInLoop, SparesAHostThatCanReadTheResultsInPlace) {
  ScopeBuilder builder;
  builder.add(journal::Memory{.address = 0x1000, .bytes = 4, .kind = journal::MemoryKind::managed});
  for (int i = 0; i < 20; ++i) {
    builder.kernel("k");
    builder.call("cudaDeviceSynchronize", {.ns = millisecond});
  }
  EXPECT_EQ(broken_rules(builder), "");
}

TEST(LaunchLoops, SpareATimingLoopAndBuffersThatAreAllKept) {
  for (const os::Strings& calls :
       {os::Strings{"cudaEventSynchronize", "cudaEventElapsedTime"}, os::Strings{"cudaMalloc"}}) {
    ScopeBuilder builder;
    for (int i = 0; i < 20; ++i) {
      for (const auto& call : calls) builder.call(call, {.ns = millisecond});
      builder.kernel("k");
    }
    EXPECT_EQ(broken_rules(builder), "") << calls[0];
  }
}

TEST(SyncInLoop, ReportsOnlyTheCostliestKernel) {
  ScopeBuilder builder;
  for (int i = 0; i < 36; ++i) {
    builder.call("cudaDeviceSynchronize", {.ns = 10 * microsecond});
    builder.kernel(i < 16 ? "bad" : "worse");
  }
  const auto findings = findings_of(builder);
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].kernel, "worse");
  EXPECT_TRUE(findings[0].message.starts_with("cudaDeviceSynchronize comes before 20 launches"));
}

/// The device is idle for exactly `gap_ns` before the kernel starts.
void add_kernel_after_gap(ScopeBuilder& builder, const std::string& name, std::uint64_t gap_ns,
                          std::uint64_t kernel_ns = millisecond) {
  builder.now += gap_ns - 1;  // The launch call takes the last nanosecond.
  builder.kernel(name, {.ns = kernel_ns});
}

TEST(IdleGap, NeedsOver50MillisecondsBetweenWorkThatCouldHideIt) {
  const auto rules_for = [](std::uint64_t gap_ns, std::uint64_t kernel_ns) {
    ScopeBuilder builder;
    add_kernel_after_gap(builder, "first", 900 * millisecond, kernel_ns);
    add_kernel_after_gap(builder, "second", gap_ns, kernel_ns);
    return broken_rules(builder);
  };
  EXPECT_EQ(rules_for(50 * millisecond, millisecond), "");
  EXPECT_EQ(rules_for(50 * millisecond + 1, millisecond), "idle-gap");
  EXPECT_EQ(rules_for(60 * millisecond, 10 * microsecond), "");
  EXPECT_EQ(rules_for(60 * millisecond, 200 * millisecond), "");
}

TEST(IdleGap, SparesAPauseBetweenTheStepsOfATest) {
  for (const char* call :
       {"cudaDeviceSynchronize", "cudaMemcpy", "cudaMalloc", "cudaFree", "cudaEventQuery"}) {
    ScopeBuilder builder;
    builder.kernel("first", {.ns = millisecond});
    builder.call(call);
    add_kernel_after_gap(builder, "second", 80 * millisecond);
    EXPECT_EQ(broken_rules(builder), "") << call;
  }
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
  EXPECT_NE(findings[0].message.find("(80 ms against 3.01 ms of GPU time)"), std::string::npos);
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

TEST(LocalMemory, NeedsMoreThanASmallStackFrameInKernelsThatMatter) {
  const auto rules_for = [](std::uint32_t bytes, std::uint64_t clean_ns) {
    ScopeBuilder builder;
    builder.kernel("clean", {.ns = clean_ns});
    builder.kernel("spills", {.ns = millisecond, .local_bytes = bytes});
    return broken_rules(builder);
  };
  EXPECT_EQ(rules_for(65, millisecond), "local-memory");
  EXPECT_EQ(rules_for(64, millisecond), "");
  EXPECT_EQ(rules_for(4096, 10 * millisecond), "");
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

TEST(SmallGrid, SparesKernelsThatRunSideBySide) {
  ScopeBuilder builder = case_on_known_device();
  for (std::uint32_t stream = 7; stream < 11; ++stream) {
    builder.now = 2 * millisecond;
    builder.kernel("k", {.ns = millisecond, .stream = stream, .blocks = 25});
  }
  EXPECT_EQ(broken_rules(builder), "");
}

TEST(SmallGrid, IsSilentOnAnUnknownDevice) {
  ScopeBuilder builder;
  builder.kernel("k", {.ns = millisecond, .blocks = 1});
  EXPECT_EQ(broken_rules(builder), "");
}

TEST(KernelRules, EachGiveOneFindingThatNamesTheCostliestKernel) {
  ScopeBuilder builder = case_on_known_device();
  for (int i = 0; i < 17; ++i) {
    builder.kernel("k" + std::to_string(i),
                   {.ns = (i == 5 ? 2 : 1) * millisecond, .blocks = 1, .local_bytes = 128});
  }
  ASSERT_EQ(broken_rules(builder), "local-memory small-grid");
  for (const auto& finding : findings_of(builder)) {
    EXPECT_EQ(finding.kernel, "k5");
    EXPECT_NE(finding.message.find(", and 16 other kernels are alike (18 ms against 18 ms"),
              std::string::npos);
  }
  EXPECT_EQ(findings_of(builder)[0].bytes, 128U);
}

TEST(Rules, ListProblemsBeforeAdvice) {
  ScopeBuilder builder = case_on_known_device();
  builder.kernel("narrow", {.ns = millisecond, .blocks = 1, .local_bytes = 128});
  builder.copy(large_copy, "cudaMemcpyAsync", pageable, millisecond);
  builder.call("cudaFree", {.result = 1});
  builder.notice(journal::NoticeKind::finding, "gpu-shared: 1 other process");
  builder.end({.iterations = 1, .host_ns = 1});
  EXPECT_EQ(broken_rules(builder),
            "gpu-shared launch-only-timing unhandled-error work-still-running pageable-async-copy "
            "local-memory small-grid");
}

}  // namespace
}  // namespace gpuharness::test
