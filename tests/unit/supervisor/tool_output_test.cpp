#include "tool/debugger/tool_output.hpp"

#include <gtest/gtest.h>

#include "common/os/clock.hpp"
#include "tool/support/pattern.hpp"

namespace gpuharness::debugger::tool_output {
namespace {

TEST(ToolOutput, HostCrashEndsAtTheFrameworkAndIgnoresThePrograms) {
  const auto crash = read_host_crash(
      "Program received signal SIGBUS, says the program.\n#0 its own ()\n"
      "Thread 1 \"tests\" received signal SIGSEGV, Segmentation fault.\n"
      "#0  sum<int> (data=...) at /src/sum.cu:7\n"
      "7\t  return *data;\n"
      "#1  Sum_Null_Test::TestBody (this=...) at /src/test.cu:20\n"
      "#2  void testing::internal::HandleExceptionsInMethodIfSupported<testing::Test, void>() ()\n"
      "#3  main ()\n");
  EXPECT_EQ(crash.value().signal, "SIGSEGV");
  EXPECT_EQ(crash.value().frames,
            (os::Strings{"sum<int> (data=...) at /src/sum.cu:7",
                         "Sum_Null_Test::TestBody (this=...) at /src/test.cu:20"}));
  EXPECT_FALSE(read_host_crash("#0 main ()\n[Inferior 1 (process 7) exited with code 03]\n"));
}

TEST(ToolOutput, SanitizerOfCuda12) {
  analysis::Fault fault;
  ASSERT_TRUE(
      read_sanitizer("========= Invalid __global__ read of size 4 bytes\n"
                     "=========     at 0x70 in /my src/a.cu:12:ns::k(int *)\n"
                     "=========     by thread (1,0,0) in block (2,0,0)\n"
                     "=========     Address 0x7f01 is misaligned\n",
                     fault));
  EXPECT_EQ(std::tie(fault.file, fault.line, fault.kernel, fault.address),
            std::make_tuple("/my src/a.cu", 12U, "ns::k(int *)", "0x7f01"));
}

TEST(ToolOutput, SanitizerAfterAnUnfinishedLine) {
  analysis::Fault fault;
  ASSERT_TRUE(
      read_sanitizer("========= COMPUTE-SANITIZER\n[==========] Running\n"
                     "no line end========= Invalid __global__ read of size 4 bytes\n"
                     "=========     at k(int *)+0x70 in a.cu:12\n",
                     fault));
  EXPECT_EQ(fault.detail, "Invalid __global__ read of size 4 bytes");
}

TEST(ToolOutput, BacktracePrefersTheUsersLine) {
  analysis::Fault fault;
  const std::string long_name(100'000, 'x');
  ASSERT_TRUE(read_backtrace(
      "#0  atomicCAS () at /usr/local/cuda-13.0/include/device_atomic_functions.hpp:160\n"
      "#1  0x7ffd in lock<" +
          long_name + "><<<(2,1,1),(64,1,1)>>> (p=0x1) at /src/lock.cu:9\n",
      fault));
  EXPECT_EQ(std::tie(fault.file, fault.line), std::make_tuple("/src/lock.cu", 9U));
}

TEST(ToolOutput, SanitizerGivesTheFirstErrorInFull) {
  analysis::Fault fault;
  ASSERT_TRUE(read_sanitizer(
      "========= COMPUTE-SANITIZER\r\n"
      "========= Invalid __global__ write of size 8 bytes\r\n"
      "=========     at atomicAdd(int *, int)+0x50 in /usr/local/cuda/include/atomic.hpp:107\r\n"
      "=========     by thread (5,0,0) in block (1,0,0)\r\n"
      "=========     Access to 0x7f20 is out of bounds\r\n"
      "=========     and is 9 bytes after the nearest allocation at 0x7f00 of size 24 bytes\r\n"
      "=========         Device Frame: operator+(V, V)+0x50 in /src/v.cuh:4\r\n"
      "=========         Device Frame: outer(int *) in /src/a.cu:20\r\n"
      "=========     Saved host backtrace up to driver entry point at kernel launch time\r\n"
      "=========         Host Frame: main [0x8a] in a.out\r\n"
      "=========\r\n"
      "========= Invalid __shared__ read of size 1 bytes\r\n"
      "=========     at other()+0x10 in /src/b.cu:1\r\n",
      fault));
  EXPECT_EQ(fault.detail, "Invalid __global__ write of size 8 bytes");
  EXPECT_EQ(std::tie(fault.kernel, fault.file, fault.line),
            std::make_tuple("outer(int *)", "/src/v.cuh", 4U));
  EXPECT_EQ(std::tie(fault.thread, fault.block, fault.address),
            std::make_tuple("(5,0,0)", "(1,0,0)", "0x7f20"));
  EXPECT_EQ(fault.nearest_allocation,
            "9 bytes after the nearest allocation at 0x7f00 of size 24 bytes");
}

analysis::Fault sanitizer_fault(const os::Strings& details) {
  analysis::Fault fault;
  const std::string margin = "\n=========     ";
  EXPECT_TRUE(read_sanitizer("========= Invalid read" + margin + os::join(details, margin), fault));
  return fault;
}

TEST(ToolOutput, TheCallersOfAnInlinedHelperAreKept) {
  for (const char* offset : {"+0x50", ""}) {
    const analysis::Fault fault =
        sanitizer_fault({std::string("at load(int *)") + offset + " in /src/load.cuh:4",
                         "Device Frame: visit(F) in /b/_deps/cccl-src/cub/cub/agent/for.cuh:70",
                         "Device Frame: outer(int *)+0x40 in /src/a.cu:20"});
    EXPECT_EQ(std::tie(fault.kernel, fault.file), std::make_tuple("outer(int *)", "/src/load.cuh"));
    EXPECT_EQ(fault.device_callers, os::Strings{"outer(int *) at /src/a.cu:20"});
  }
}

TEST(ToolOutput, DeviceFramesOfCuda12) {
  const analysis::Fault fault =
      sanitizer_fault({"at 0x270 in /usr/local/cuda-12.0/include/atomic.hpp:81:atomicAdd(int *)",
                       "Device Frame:/my src/cuda-kernels/include/count.cuh:9:count(int *) [0x130]",
                       "Device Frame:/my src/a.cu:14:_Z5tallyPi [0x50]"});
  EXPECT_EQ(std::tie(fault.kernel, fault.file, fault.line),
            std::make_tuple("tally(int*)", "/my src/cuda-kernels/include/count.cuh", 9U));
  EXPECT_EQ(fault.device_callers, os::Strings{"tally(int*) at /my src/a.cu:14"});
}

TEST(ToolOutput, AFrameThatIsRepeatedIsNoCaller) {
  EXPECT_TRUE(sanitizer_fault({"at 0x70 in /a.cu:9:k()", "Device Frame:/a.cu:9:k() [0x70]"})
                  .device_callers.empty());
}

TEST(ToolOutput, TheStartOfTheNearestAllocation) {
  const analysis::Fault fault = sanitizer_fault(
      {"at k()+0x70", "and is 9 bytes after the nearest allocation at 0x7f00 of size 24 bytes"});
  EXPECT_EQ(nearest_allocation_start(fault), 0x7f00U);
  EXPECT_FALSE(nearest_allocation_start({}));
}

TEST(ToolOutput, ANullPointerIsNotMeasuredFromAnAllocation) {
  const analysis::Fault fault = sanitizer_fault(
      {"at k()+0x70", "Access to 0x10 is out of bounds",
       "and is 32,496 bytes before the nearest allocation at 0x7f00 of size 24 bytes"});
  EXPECT_EQ(fault.nearest_allocation, "in no allocation, and within 4 KiB of a null pointer");
}

TEST(ToolOutput, SanitizerWithoutLineInformation) {
  for (const char* frame : {"at ns::k(int *)+0x70", "at 0x70 in ns::k(int *)"}) {
    analysis::Fault fault;
    ASSERT_TRUE(read_sanitizer(std::string("========= Invalid read\n=========     ") + frame +
                                   "\n=========     Address 0x1 is misaligned\n",
                               fault));
    EXPECT_EQ(std::tie(fault.kernel, fault.line, fault.detail),
              std::make_tuple("ns::k(int *)", 0U, "Invalid read, misaligned"));
  }
}

TEST(ToolOutput, AKernelThatIsKnownStays) {
  analysis::Fault fault{.kernel = "known"};
  ASSERT_TRUE(read_sanitizer("========= Trap\n=========     at k()+0x70 in a.cu:1\n", fault));
  ASSERT_TRUE(read_backtrace("#0  k<<<(1,1,1),(1,1,1)>>> ()\n", fault));
  EXPECT_EQ(fault.kernel, "known");
}

TEST(ToolOutput, OtherOutputIsNoReport) {
  const char* output =
      "========= COMPUTE-SANITIZER\n    at k()+0x70 in a.cu:1\n# a comment (really)\n"
      "a.out: a.cpp:3: int main(): Assertion `x' failed.\n========= ERROR SUMMARY: 0 errors\n";
  analysis::Fault fault;
  EXPECT_FALSE(read_sanitizer(output, fault));
  EXPECT_FALSE(read_assertion(output, fault));
  EXPECT_FALSE(read_backtrace(output, fault));
  EXPECT_EQ(std::tie(fault.kernel, fault.line, fault.detail), std::make_tuple("", 0U, ""));
}

TEST(ToolOutput, TheFirstFailedAssertInAKernel) {
  analysis::Fault fault;
  ASSERT_TRUE(read_assertion(
      "[ RUN      ] A.B\n"
      "/my src/a.cu:31: void ns::k(T) [with T = int]: block: [1,0,0], thread: [5,2,0] "
      "Assertion `a[0]:1: > 0` failed.\n"
      "/my src/a.cu:40: void ns::k(T): block: [2,0,0], thread: [6,0,0] Assertion `b` failed.\n",
      fault));
  EXPECT_EQ(std::tie(fault.file, fault.line, fault.block, fault.thread),
            std::make_tuple("/my src/a.cu", 31U, "(1,0,0)", "(5,2,0)"));
  EXPECT_EQ(fault.detail, "Assertion `a[0]:1: > 0` failed");
}

TEST(ToolOutput, BacktraceNamesTheOutermostFrameAndTheInnermostLine) {
  analysis::Fault fault;
  ASSERT_TRUE(
      read_backtrace("#0  0x00007f in wait (s=0x1 \"(a) at b\") at /my src/wait.cuh:3\n"
                     "#1  spin<4><<<(1,1,1),(32,1,1)>>> () at /src/a.cu:9\n",
                     fault));
  EXPECT_EQ(std::tie(fault.kernel, fault.file, fault.line),
            std::make_tuple("spin<4>", "/my src/wait.cuh", 3U));
}

TEST(ToolOutput, AHugeKernelNameIsReadWholeAndQuickly) {
  std::string name = "kernel<";
  while (name.size() < 100'000) name += "cuda::std::tuple<at::Half, 0x10, N+0>, ";
  name += "int>";

  const os::Stopwatch stopwatch;
  analysis::Fault checked;
  analysis::Fault older;
  analysis::Fault asserted;
  analysis::Fault hung;
  read_sanitizer("========= Trap\n=========     at " + name + "+0x70 in a.cu:1\n", checked);
  read_sanitizer("========= Trap\n=========     at 0x70 in a.cu:2:" + name + "\n", older);
  read_assertion("a.cu:3: " + name + ": block: [0,0,0], thread: [0,0,0] Assertion `x` failed.",
                 asserted);
  read_backtrace("#0  " + name + "<<<(1,1,1),(1,1,1)>>> () at a.cu:4\n", hung);
  // This takes milliseconds, and would take minutes if any search were quadratic.
  EXPECT_LT(stopwatch.elapsed().count(), 5);
  EXPECT_EQ(std::tie(checked.line, older.line, asserted.line, hung.line),
            std::make_tuple(1U, 2U, 3U, 4U));
  for (const auto* fault : {&checked, &older, &hung}) EXPECT_TRUE(fault->kernel == name);
}

TEST(Pattern, GivesTheLeftmostMatchWithItsGroupsAndSurroundings) {
  const support::Pattern pattern("(x)?:([0-9]+)");
  const auto match = pattern.search("a:12:34").value_or(support::Pattern::Match{});
  EXPECT_EQ(std::tie(match.before, match.after), std::make_tuple("a", ":34"));
  EXPECT_EQ(match.groups, (os::Strings{":12", "", "12"}));
  EXPECT_FALSE(pattern.search("a:b"));
}

}  // namespace
}  // namespace gpuharness::debugger::tool_output
