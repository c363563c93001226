#include "tool/ctest/command_line.hpp"

#include <gtest/gtest.h>

#include "helpers.hpp"
#include "tool/ctest/presets.hpp"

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

TEST(CommandLine, AllowsBatchesUnderTheListedOptions) {
  const CommandLine line =
      ctest_with({"-j", "4", "-j", "-R", "a", "-E", "", "-LE", "-U", "-T", "Test", "-I", "1,,2",
                  "--no-tests=error", "-j8", "--force-new-ctest-process", "--rerun-failed"});
  EXPECT_EQ(line.option_without_batches + line.unknown_option, "");
}

TEST(CommandLine, NamesTheOptionThatRulesBatchesOut) {
  const std::map<std::string, os::Strings> cases{{"--repeat", {"--repeat", "until-pass:2"}},
                                                 {"-T MemCheck", {"-T", "MemCheck"}},
                                                 {"-R ''", {"-R", "", "-E", "x"}},
                                                 {"--exclude-regex=x", {"--exclude-regex=x"}},
                                                 {"-U", {"-I", "1,2", "-U"}},
                                                 {"--tests-from-file", {"--tests-from-file", "f"}}};
  for (const auto& [named, words] : cases) {
    EXPECT_EQ(ctest_with(words).option_without_batches, named);
    EXPECT_EQ(ctest_with(words).unknown_option, "");
  }
  EXPECT_EQ(ctest_with({"--of-a-later-cmake", "1"}).option_without_batches, "--of-a-later-cmake");
  EXPECT_NE(ctest_with({"-T", "Test", "--preset", "ci"}).unknown_option, "");
  EXPECT_EQ(ctest_with({"-S", "script"}).unknown_option, "-S");
}

TEST(Preset, StandsForTheOptionsThatItHasOrInherits) {
  const os::ScratchDir source;
  test::write_with_folders(source.path() / "CMakePresets.json", R"({
    "include": ["more/base.json"],
    "testPresets": [
      {"name": "ci", "inherits": ["base"], "execution": {"timeout": 7, "stopOnFailure": false}},
      {"name": "new", "inherits": "new", "execution": {"later": 1}},
      {"name": "macro", "filter": {"include": {"name": "$env{CASES}"}}}]})");
  test::write_with_folders(source.path() / "more/base.json", R"({"testPresets": [
    {"name": "base", "execution": {"timeout": 9, "stopOnFailure": true, "jobs": 2},
     "output": {"quiet": true}, "filter": {"exclude": {"name": "slow$"}}}]})");
  EXPECT_EQ(options_of_preset(source.path(), "ci"), (os::Strings{"--timeout", "7", "-E", "slow$"}));
  for (const char* name : {"new", "macro", "missing"}) {
    EXPECT_NE(ctest_with(options_of_preset(source.path(), name)).unknown_option, "") << name;
  }
}

}  // namespace
}  // namespace gpuharness::ctest
