#include "tool/report/annotations.hpp"

#include <gmock/gmock.h>

#include "tests/unit/results/made_up_results.hpp"

namespace gpuharness::report {
namespace {

class Annotations : public testing::Test {
 protected:
  results::Result& add_passing(const std::string& name) {
    results::Result result = test::passing_result(name);
    result.build = {.tree = "/ci/repo/build", .source = "/ci/repo"};
    result.file = "/ci/repo/tests/sort_test.cu";
    result.line = 10;
    return results_.emplace_back(std::move(result));
  }

  results::Result& add_failing(const std::string& name) {
    results::Result& result = add_passing(name);
    result.status = journal::Status::failed;
    return result;
  }

  /// Gives "LEVEL RULE FILE:LINE TITLE" for each annotation.
  os::Strings places() const {
    os::Strings lines;
    for (const Annotation& each : annotations()) {
      lines.push_back(os::join({each.is_error ? "error" : "warning", each.rule,
                                each.file + ":" + std::to_string(each.line), each.title()},
                               " "));
    }
    return lines;
  }

  std::string commands() const { return github_commands(annotations()); }

 private:
  std::vector<Annotation> annotations() const {
    results::Catalogue catalogue;
    for (const auto& result : results_)
      catalogue.cases.push_back(test::case_of(result.case_id(), {result}, "/results"));
    return annotations_of(catalogue);
  }

  std::vector<results::Result> results_;
};

TEST_F(Annotations, AFailureIsAtTheMostExactLineInTheRepository) {
  const results::FailureNote assertion{"3 is not 4", "../tests/sort_test.cu", 14};
  add_failing("Plain").failures = {assertion};
  results::Result& explained = add_failing("Explained");
  explained.failures = {assertion};
  explained.findings = {{.rule = "wrong-value", .file = "/ci/repo/src/sort.cu", .line = 25}};
  add_failing("Faults").fault = {.error = "E", .file = "src/sort.cu", .line = 30};
  add_failing("InToolkit").fault = {.error = "E", .file = "/cuda/include/cub/x.cuh", .line = 9};
  add_failing("Fetched").failures = {{"no", "/ci/repo/build/_deps/x/check.h", 3}};
  add_failing("Old").build = {};
  EXPECT_THAT(places(), testing::ElementsAre("error test-failure tests/sort_test.cu:14 Plain",
                                             "error wrong-value src/sort.cu:25 Explained",
                                             "error device-fault src/sort.cu:30 Faults",
                                             "error device-fault tests/sort_test.cu:10 InToolkit",
                                             "error test-failure tests/sort_test.cu:10 Fetched",
                                             "error test-failure :0 Old"));
}

TEST_F(Annotations, OnlyLikelyBugsAreWarningsAndCasesShareThem) {
  const std::string file = "/ci/repo/src/sort.cu";
  for (const char* name : {"A", "B", "C"}) {
    add_passing(name).findings = {{.rule = "unhandled-error", .file = file, .line = 5},
                                  {.rule = "unhandled-error", .file = file, .line = 5},
                                  {.rule = "small-grid", .file = file, .line = 6},
                                  {.rule = "leak", .file = file, .line = 7, .confirmed = false}};
  }
  add_failing("D").findings = {{.rule = "race", .file = file, .line = 8}};
  EXPECT_THAT(places(),
              testing::ElementsAre("error race src/sort.cu:8 D",
                                   "warning unhandled-error src/sort.cu:5 A and 2 more cases"));
}

TEST_F(Annotations, AUsersTextCannotEndACommandOrStartAnother) {
  add_failing("a::b,line=1").failures = {{"100%\n::error::forged", "/ci/repo/x,y.cu", 2}};
  const std::string text = commands();
  EXPECT_THAT(text, testing::StartsWith("::error file=x%2Cy.cu,line=2,title=a%3A%3Ab%2Cline=1::"));
  EXPECT_THAT(text, testing::HasSubstr("100%25%0A"));
  EXPECT_THAT(text, testing::Not(testing::HasSubstr("/ci/repo")));
  EXPECT_EQ(text.find('\n'), text.size() - 1);
}

TEST_F(Annotations, WhatGitHubWouldDropIsCounted) {
  for (std::uint32_t line = 1; line <= 13; ++line)
    add_failing("Case" + std::to_string(line)).failures = {{"no", "/ci/repo/a.cu", line}};
  const os::Strings lines = os::split(commands(), "\n");
  ASSERT_EQ(lines.size(), 11U);
  EXPECT_THAT(lines.back(), testing::EndsWith("The report has 3 more failures or findings."));
}

}  // namespace
}  // namespace gpuharness::report
