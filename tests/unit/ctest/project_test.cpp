#include "tool/ctest/project.hpp"

#include <gtest/gtest.h>

#include "helpers.hpp"
#include "tool/ctest/selection.hpp"

namespace gpuharness::ctest {
namespace {

class Project : public testing::Test {
 protected:
  void write(const char* file, std::string_view text) const {
    test::write_with_folders(scratch.path() / file, text);
  }

  os::ScratchDir scratch;
  ProjectFolders folders{scratch.path(), scratch.path() / "generated"};
};

TEST_F(Project, TheCommandLineOverridesTheTimeoutOfIncludeCtest) {
  EXPECT_EQ(default_timeout({}, folders), "");
  write("DartConfiguration.tcl", "# TimeOut: 1\nTimeOut: \n");
  EXPECT_EQ(default_timeout({}, folders), "");
  write("DartConfiguration.tcl", "Site: here\nTimeOut: 1500.5\r\n");
  EXPECT_EQ(default_timeout({}, folders), "1500.5");
  EXPECT_EQ(default_timeout({.timeout = "7"}, folders), "7");
}

TEST_F(Project, ResourcesAreFoundThroughSubfoldersAndIncludes) {
  write("CTestTestfile.cmake", "include(\"missing.cmake\")\nsubdirs(\"a b\")\n");
  write("a b/CTestTestfile.cmake", "if(X)\n  include(\"tests.cmake\")\nendif()\n");
  write("a b/tests.cmake", "add_test(t t)\n");
  EXPECT_FALSE(has_own_resources({}, folders));
  write("a b/tests.cmake", "set_tests_properties(t PROPERTIES RESOURCE_GROUPS cards:1)\n");
  EXPECT_TRUE(has_own_resources({}, folders));
}

TEST_F(Project, APatternDecidesAloneUnlessAFixtureMayBringOtherTests) {
  const CommandLine line{.include = "^A\\.b$"};
  write("CTestTestfile.cmake", "include(\"tests.cmake\")\n");
  write("tests.cmake", "add_test(Includes.Others t)\n");
  EXPECT_TRUE(runs_only_matching_tests(line, folders));
  EXPECT_FALSE(runs_only_matching_tests({}, folders));
  EXPECT_FALSE(
      runs_only_matching_tests(parse_command_line({"ctest", "-R", "A", "-U", "ON"}, {}), folders));
  for (const char* code : {"set_tests_properties(t PROPERTIES FIXTURES_SETUP f)",
                           "include(\"${folder}/more.cmake\")", "  INCLUDE (more.cmake)"}) {
    write("tests.cmake", code);
    EXPECT_FALSE(runs_only_matching_tests(line, folders)) << code;
  }
}

TEST(PlainPattern, IsOneThatCMakeCannotReject) {
  for (const char* pattern : {"Case/7$", "^(A\\.b|C.*d)$", "a\\[+"})
    EXPECT_TRUE(is_plain_pattern(pattern)) << pattern;
  for (const char* pattern : {"*Case", "a**", "(a", "a)(", "a\\", "[a", "(a|)+", "^*"})
    EXPECT_FALSE(is_plain_pattern(pattern)) << pattern;
}

TEST_F(Project, AResourceFileCountsWhereverItIsGiven) {
  EXPECT_TRUE(has_own_resources({.resource_spec_file = "spec.json"}, folders));
  write("CTestTestfile.cmake", "set(CTEST_RESOURCE_SPEC_FILE \"spec.json\")\n");
  EXPECT_TRUE(has_own_resources({}, folders));
}

TEST_F(Project, GeneratedScriptsAndIncludeCyclesAreNoResources) {
  write("CTestTestfile.cmake",
        "include(\"generated/hooks.cmake\")\ninclude(\"./CTestTestfile.cmake\")\n");
  write("generated/hooks.cmake", "# RESOURCE_GROUPS\n");
  EXPECT_FALSE(has_own_resources({}, folders));
}

TEST_F(Project, PresetsCountOnlyWhenOneIsUsed) {
  write("generated/source_folder.txt", (scratch.path() / "source").string());
  EXPECT_FALSE(has_own_resources({.preset = "ci"}, folders));
  write("source/CMakeUserPresets.json", R"({"resourceSpecFile": "spec.json"})");
  EXPECT_TRUE(has_own_resources({.preset = "ci"}, folders));
  EXPECT_FALSE(has_own_resources({}, folders));
}

}  // namespace
}  // namespace gpuharness::ctest
