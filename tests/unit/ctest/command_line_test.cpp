#include "tool/ctest/command_line.hpp"

#include <gtest/gtest.h>

namespace gpuharness::ctest {
namespace {

CommandLine ctest_with(os::Strings words) {
  words.insert(words.begin(), "ctest");
  return parse_command_line(words, {});
}

TEST(CommandLine, ReadsValuesInEachSpelling) {
  const CommandLine line = ctest_with({"-R", "a=b;[c", "--exclude-regex=d=e", "--timeout", "2.5",
                                       "--resource-spec-file", "f.json", "--preset=ci"});
  EXPECT_EQ(line.include, "a=b;[c");
  EXPECT_EQ(line.exclude, "d=e");
  EXPECT_EQ(line.timeout, "2.5");
  EXPECT_EQ(line.resource_spec_file, "f.json");
  EXPECT_EQ(line.preset, "ci");
}

TEST(CommandLine, TheLastOccurrenceCounts) {
  EXPECT_EQ(ctest_with({"-R", "a", "--tests-regex", "b"}).include, "b");
}

TEST(CommandLine, AValueIsNeverTakenForAnOption) {
  const CommandLine line = ctest_with({"-R", "", "-E", "-j"});
  EXPECT_EQ(line.include, "");
  EXPECT_EQ(line.exclude, "-j");
  EXPECT_FALSE(line.may_be_parallel);
}

TEST(CommandLine, PassesOverOtherOptionsAndAMissingValue) {
  const CommandLine line = ctest_with({"-LE", "slow", "--repeat", "until-pass:2", "-R"});
  EXPECT_EQ(line.include + line.exclude, "");
  EXPECT_FALSE(line.may_be_parallel || line.only_lists || line.runs_script);
}

TEST(CommandLine, KnowsEachWayToRunInParallel) {
  for (const char* word : {"-j", "-j16", "-j=2", "--parallel", "--parallel=2", "--preset"}) {
    EXPECT_TRUE(ctest_with({word}).may_be_parallel) << word;
  }
  EXPECT_FALSE(ctest_with({"-junk"}).may_be_parallel);
  EXPECT_TRUE(parse_command_line({"ctest"}, {{"CTEST_PARALLEL_LEVEL", ""}}).may_be_parallel);
}

TEST(CommandLine, KnowsListingsAndScripts) {
  for (const char* word : {"-N", "--show-only", "--show-only=json-v1"}) {
    EXPECT_TRUE(ctest_with({word}).only_lists) << word;
  }
  for (const char* word : {"-S", "-SP", "--script"}) {
    EXPECT_TRUE(ctest_with({word, "dashboard.cmake"}).runs_script) << word;
  }
}

}  // namespace
}  // namespace gpuharness::ctest
