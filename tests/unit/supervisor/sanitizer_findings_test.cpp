// The texts here have the form in which compute-sanitizer 2025.3 prints its reports.
#include "tool/debugger/sanitizer_findings.hpp"

#include <gmock/gmock.h>

namespace gpuharness::debugger::findings_test {
namespace {

using testing::Contains;

std::string printed(const os::Strings& lines) {
  return "========= " + os::join(lines, "\n========= ") + "\n========= \n";
}

std::string overrun(const std::string& thread, const std::string& line) {
  return printed(
      {"Invalid __global__ write of size 4 bytes",
       "    at fill(int *, int)+0x60 in /src/my kernels/fill.cu:" + line,
       "    by thread (" + thread + ",0,0) in block (2,0,0)",
       "    Access to 0x7f71b4800040 is out of bounds",
       "    and is 1 bytes after the nearest allocation at 0x7f71b4800000 of size 64 bytes",
       "    Saved host backtrace up to driver entry point at kernel launch time",
       "        Host Frame: main in /src/test.cu:46 [0xb27b]",
       "                       in /build/test"});
}

TEST(SanitizerFindings, MergesReportsByLine) {
  const auto found = read_sanitizer_findings(printed({"COMPUTE-SANITIZER"}) + overrun("0", "32") +
                                                 overrun("1", "33") + overrun("2", "32") +
                                                 printed({"ERROR SUMMARY: 3 errors"}),
                                             "memcheck");
  EXPECT_EQ(found.reports, 3U);
  ASSERT_EQ(found.findings.size(), 2U);
  const analysis::Finding& first = found.findings[0];
  EXPECT_EQ(first.rule, "out-of-bounds");
  EXPECT_EQ(first.message, "memcheck: Invalid __global__ write of size 4 bytes at fill.cu:32");
  EXPECT_EQ(first.place(), "/src/my kernels/fill.cu:32");
  EXPECT_EQ(first.thread, "(0,0,0)");
  EXPECT_THAT(first.details, Contains("reported 2 times"));
  EXPECT_THAT(first.details, Contains("launched at test.cu:46"));
}

TEST(SanitizerFindings, AFarAllocationMayNotBeThePrograms) {
  const auto details_at = [](const std::string& distance) {
    std::string report = overrun("0", "32");
    report.replace(report.find("1 bytes after"), 1, distance);
    return read_sanitizer_findings(report, "memcheck").findings.at(0).details;
  };
  EXPECT_THAT(details_at("999,999"), Contains(testing::EndsWith("of size 64 bytes")));
  EXPECT_THAT(details_at("1,000,000"), Contains(testing::EndsWith("the CUDA driver's own")));
}

TEST(SanitizerFindings, ARaceHasBothLinesAndAWarningIsNoError) {
  for (const auto& [severity, rule] :
       {std::pair("Error", "race"), {"Warning", "sanitizer-warning"}}) {
    const auto found = read_sanitizer_findings(
        printed({severity + std::string(": Race reported between Write access at swap(int *)+0x70 "
                                        "in /src/swap.cu:14"),
                 "    and Read access at swap(int *)+0xb0 in /src/swap.cu:16 [256 hazards]"}),
        "racecheck");
    ASSERT_EQ(found.findings.size(), 1U);
    EXPECT_EQ(found.findings[0].rule, rule);
    EXPECT_EQ(
        found.findings[0].message,
        "racecheck: the write at swap.cu:14 races in shared memory with the read at swap.cu:16");
  }
}

TEST(SanitizerFindings, AnErrorInAToolkitHeaderIsPlacedInTheUsersCode) {
  const auto found = read_sanitizer_findings(
      printed({"Barrier error detected. Invalid arguments.",
               "    at __syncwarp(unsigned int)+0xa0 in "
               "/usr/local/cuda/targets/x86_64-linux/include/sm_30_intrinsics.hpp:110",
               "    by thread (0,0,0) in block (0,0,0)",
               "        Device Frame: meet(int *)+0x90 in /src/meet.cu:36"}),
      "synccheck");
  ASSERT_EQ(found.findings.size(), 1U);
  EXPECT_EQ(found.findings[0].rule, "barrier-misuse");
  EXPECT_EQ(found.findings[0].place(), "/src/meet.cu:36");
}

TEST(SanitizerFindings, AnUnknownReportIsKeptAndTheToolsOwnRemarksAreNot) {
  const auto found = read_sanitizer_findings(
      "the program's own line\n" + printed({"Something new"}) +
          printed({"Error: process didn't terminate successfully"}) +
          printed({"RACECHECK SUMMARY: 0 hazards displayed (0 errors, 0 warnings)"}),
      "racecheck");
  ASSERT_EQ(found.findings.size(), 1U);
  EXPECT_EQ(found.findings[0].rule, "sanitizer-error");
  EXPECT_TRUE(found.process_was_killed);
}

}  // namespace
}  // namespace gpuharness::debugger::findings_test
