// How the reports show a finding that explains a wrong result.
#include <gmock/gmock.h>

#include "made_up_results.hpp"
#include "tool/report/junit.hpp"
#include "tool/report/markdown.hpp"
#include "tool/report/run_summary.hpp"
#include "tool/report/terminal.hpp"
#include "tool/results/excerpts.hpp"

namespace gpuharness::report {
namespace {

constexpr const char* explained_element = "Expected 3093, got 3094: element 1031";
constexpr const char* explained_writer = "written by launch 2, triple, at stats.cu:25";

results::Result explained_result() {
  results::Result result = test::passing_result();
  result.status = journal::Status::failed;
  for (std::uint32_t i = 1; i <= 100; ++i) {
    result.failures.push_back({std::string(100, 'x'), "stats.cu", 100 + 10 * i});
  }
  result.findings = {{.rule = "wrong-value",
                      .message = explained_element,
                      .kernel = "triple(int*)",
                      .file = "stats.cu",
                      .line = 25,
                      .details = {explained_writer, std::string(2000, 'y') + "\x1b"}}};
  return result;
}

TEST(ExplanationReports, DetailsAreIndentedAndUncut) {
  EXPECT_EQ(finding_line(explained_result().findings[0]),
            std::string(explained_element) + " [wrong-value]\n  " + explained_writer + "\n  " +
                std::string(2000, 'y') + "\\x1b\n");
}

TEST(ExplanationReports, TheSummaryTellsNamesakesApartByTheirPrograms) {
  test::ArtifactFolder folder;
  results::Result result = explained_result();
  for (const char* program : {"/b/one", "/b/two"}) {
    result.invocation.program = program;
    folder.store(result, {.job = "job"});
  }
  EXPECT_THAT(run_summary(results::read_catalogue({folder.root()})),
              testing::ContainsRegex(" in one failed\n.* in two failed\n"));
}

TEST(ExplanationReports, EveryReportHasTheWriterInSpiteOfManyFailures) {
  test::ArtifactFolder folder;
  folder.store(explained_result(), {.job = "job"});
  const results::Catalogue catalogue = results::read_catalogue({folder.root()});
  const std::string lines =
      std::string(explained_element) + " [wrong-value]\n  " + explained_writer;
  EXPECT_THAT(run_summary(catalogue),
              testing::HasSubstr(std::string("x; ") + explained_writer + "\n"));
  EXPECT_THAT(markdown(catalogue, nullptr), testing::HasSubstr("```text\n" + lines));
  std::string junit;
  write_junit(catalogue, "/", [&](std::string_view piece) { junit += piece; });
  EXPECT_THAT(junit, testing::HasSubstr(std::string(explained_writer) + "\">" + lines));
  EXPECT_THAT(case_tables(catalogue.cases.at(0).shown().expand(), 15), testing::HasSubstr(lines));
}

TEST(ExplanationReports, TheCauseNamesTheFirstDifferenceButNoUnconfirmedWriter) {
  results::Result result = explained_result();
  result.findings[0].confirmed = false;
  EXPECT_THAT(cause_line(result), testing::EndsWith("xxx"));
  result.findings.push_back({.rule = "first-difference", .message = "launch 3", .details = {"a"}});
  EXPECT_THAT(cause_line(result), testing::EndsWith("xxx; launch 3"));
}

TEST(ExplanationReports, AStoredResultGainsTheStoresExcerptOnce) {
  const os::ScratchDir scratch;
  std::string source;
  for (int line = 1; line <= 2000; ++line) source += "line " + std::to_string(line) + "\n";
  os::write_file(scratch.path() / "stats.cu", source);
  results::Result result = explained_result();
  result.invocation.directory = scratch.path();
  const auto findings = std::exchange(result.findings, {});
  results::add_excerpts(result);
  ASSERT_EQ(result.sources.size(), 8U);

  result.findings = findings;
  for (int i = 0; i < 2; ++i) results::add_excerpts(result);
  ASSERT_EQ(result.sources.size(), 9U);
  EXPECT_EQ(result.sources.back().lines.at(25 - result.sources.back().first_line), "line 25");
}

}  // namespace
}  // namespace gpuharness::report
