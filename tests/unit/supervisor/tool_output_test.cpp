#include "tool/debugger/tool_output.hpp"

#include <gtest/gtest.h>

namespace gpuharness::debugger::tool_output {
namespace {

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

}  // namespace
}  // namespace gpuharness::debugger::tool_output
