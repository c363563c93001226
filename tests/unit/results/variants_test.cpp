// Cases of one name that differ in their program's folder, their arguments or their GPU model.

#include <gtest/gtest.h>

#include "made_up_results.hpp"
#include "tool/report/differences.hpp"
#include "tool/results/baseline.hpp"
#include "tool/results/retention.hpp"

namespace gpuharness::test {
namespace {

/// One attempt at the case "C". It fails if it has no launches.
struct VariantRun {
  std::string command;
  std::uint64_t launches = 1;
  std::string gpu = "H100";
};
using VariantRuns = std::vector<VariantRun>;

results::Result result_of(const VariantRun& run) {
  results::Result result = passing_result("C");
  const os::Strings words = os::split(run.command, " ");
  result.invocation.program = words[0];
  result.invocation.arguments.assign(words.begin() + 1, words.end());
  result.kernels = {kernel_row("k", run.launches)};
  result.gpus = {run.gpu};
  if (run.launches == 0) result.status = journal::Status::failed;
  return result;
}

/// Each list is the content of one artifact folder.
analysis::RunMeasures measure_folders(const std::vector<VariantRuns>& lists) {
  std::vector<ArtifactFolder> folders(lists.size());
  std::vector<os::Path> roots;
  for (std::size_t i = 0; i < lists.size(); ++i) {
    for (const auto& run : lists[i]) {
      folders[i].store(result_of(run), {.job = "1", .whole_suite = true});
    }
    roots.push_back(folders[i].root());
  }
  return test::measures_of(results::read_catalogue(roots));
}

analysis::RunMeasures measure_runs(const VariantRuns& runs) { return measure_folders({runs}); }

analysis::RunMeasures through_a_file(const analysis::RunMeasures& measures) {
  const os::ScratchDir scratch;
  os::write_file(scratch.path() / "b", test::baseline_text(measures));
  return test::cases_in_baseline(scratch.path() / "b");
}

std::string titles_in(const analysis::RunMeasures& measures) {
  os::Strings titles;
  for (const auto& [id, of_case] : measures) titles.push_back(id.title());
  return os::join(titles, "; ");
}

std::string outcome_of(const analysis::RunMeasures& base, const VariantRuns& next) {
  const auto comparison = analysis::compare(base, measure_runs(next), 0.05);
  os::Strings lines = report::change_lines(comparison, analysis::Direction::worse);
  for (const auto& id : comparison.added) lines.push_back("new " + id.title());
  for (const auto& id : comparison.missing) lines.push_back("missing " + id.title());
  return os::join(lines, "; ");
}

/// Checks that a run and its baseline give the same outcome.
std::string outcome_against_both(const VariantRuns& base, const VariantRuns& next) {
  std::string outcome = outcome_of(measure_runs(base), next);
  EXPECT_EQ(outcome_of(through_a_file(measure_runs(base)), next), outcome);
  return outcome;
}

TEST(Variants, AreNamedByWhatTellsThemApart) {
  const std::vector<std::pair<VariantRuns, std::string>> expected{
      {{{"/b/t fp16"}}, "C"},
      {{{"/b/t --gtest_filter=C"}, {"/b/t --gtest_output=xml --gtest_repeat=2"}}, "C"},
      {{{"/b/t --token=one"}, {"/b/t --token=two"}}, "C"},
      {{{"/b/t -v=1 fp16"}, {"/b/t -v=1 fp32"}, {"/b/t -v=1"}}, "C; C (fp16); C (fp32)"},
      {{{"/b/t --m 1 --n 2"}, {"/b/t --m 1 --n 3"}}, "C (--n 2); C (--n 3)"},
      {{{"/b/t 1 2"}, {"/b/t 2 1"}}, "C (1 2); C (2 1)"},
      {{{"/b/t --in=/s/x/d"}, {"/b/t --in=/s/y/d"}}, "C (--in=x/d); C (--in=y/d)"},
      {{{"/b/t /d"}, {"/b/t d"}, {"/b/t /"}}, "C (/); C (/d); C (d)"},
      {{{"/b/t"}, {"/b/one/t"}, {"/b/only/t"}}, "C; C (one/t); C (only/t)"},
      {{{"/b/t"}, {"/b/t", 1, "A100"}}, "C (A100); C (H100)"},
  };
  for (const auto& [runs, titles] : expected) {
    EXPECT_EQ(titles_in(measure_runs(runs)), titles);
    EXPECT_EQ(titles_in(through_a_file(measure_runs(runs))), titles);
    EXPECT_EQ(outcome_against_both(runs, runs), "") << titles;
  }
}

TEST(Variants, FoldersOfOtherBuildTreesHoldRepeats) {
  EXPECT_EQ(titles_in(measure_folders({{{"/x/t /x/data"}}, {{"/y/t /y/data"}}})), "C");
  EXPECT_EQ(titles_in(measure_folders({{{"/x/t a"}}, {{"/y/t b"}}})), "C (a); C (b)");
  EXPECT_EQ(titles_in(measure_folders({{{"/x/a/t"}, {"/x/b/t"}}, {{"/y/a/t"}, {"/y/b/t"}}})),
            "C (a/t); C (b/t)");
}

TEST(Variants, AreComparedEachWithItsOwnAcrossBuildTrees) {
  EXPECT_EQ(outcome_against_both({{"/x/t --root=/x a", 1}, {"/x/t --root=/x b", 100}},
                                 {{"/y/t --root=/y a", 90}, {"/y/t --root=/y b", 100}}),
            "C (a): 89 more launches of k (1 -> 90)");
  EXPECT_EQ(outcome_against_both({{"/x/t", 9}, {"/x/sub/t", 1}}, {{"/y/t", 9}, {"/y/sub/t", 2}}),
            "C (sub/t): 1 more launch of k (1 -> 2)");
  EXPECT_EQ(outcome_against_both({{"/x/t --seed=1"}}, {{"/y/t --seed=2", 2}}),
            "C: 1 more launch of k (1 -> 2)");
}

TEST(Variants, MayBeAddedOrLeftOut) {
  EXPECT_EQ(outcome_against_both({{"/x/t a", 1}, {"/x/t b", 9}}, {{"/y/t b", 9}}), "missing C (a)");
  EXPECT_EQ(outcome_against_both({{"/x/a/t", 1}, {"/x/b/t", 9}}, {{"/y/b/t", 9}}),
            "missing C (a/t)");
  EXPECT_EQ(outcome_against_both({{"/x/t"}}, {{"/y/t"}, {"/y/t b", 9}}), "new C (b)");
  EXPECT_EQ(outcome_of(measure_runs({{"/x/t a"}}), {{"/y/t a"}, {"/y/t b", 9}}), "new C (b)");
}

TEST(Variants, AnEntryThatNamesNoneStandsForAll) {
  const auto merged = through_a_file(measure_runs({{"/x/t", 1}, {"/x/t", 5}}));
  EXPECT_EQ(outcome_of(merged, {{"/y/t a", 1}, {"/y/t b", 9}}), "");
  const VariantRuns worse{{"/y/t a", 1}, {"/y/t b", 10}};
  EXPECT_EQ(outcome_of(merged, worse), "C (b): 1 more launch of k (9 -> 10)");
  EXPECT_EQ(analysis::compare(merged, measure_runs(worse), 0).sharing_an_entry.size(), 2U);
}

TEST(Variants, EachGpuModelIsComparedWithItself) {
  const VariantRuns base{{"/b/t", 5, "A100"}, {"/b/t", 1, "H100"}};
  EXPECT_EQ(outcome_against_both(base, {{"/b/t", 5, "A100"}, {"/b/t", 3, "H100"}}),
            "C (H100): 2 more launches of k (1 -> 3)");
  EXPECT_EQ(outcome_against_both(base, {{"/b/t", 3, "H100"}}),
            "C: 2 more launches of k (1 -> 3); missing C (A100)");
  EXPECT_EQ(outcome_against_both(base, {{"/b/t", 3, "L4"}}), "");
  EXPECT_EQ(outcome_against_both(base, {{"/b/t", 6, "L4"}}), "C: 1 more launch of k (5 -> 6)");
}

TEST(Variants, AnUpdateKeepsTheEntryOfOneThatFailed) {
  const auto old = through_a_file(measure_runs({{"/x/t a", 1}, {"/x/t b", 9}}));
  const auto updated =
      results::updated_baseline(old, measure_runs({{"/y/t a", 2}, {"/y/t b", 0}}), 0.05);
  EXPECT_EQ(outcome_of(through_a_file(updated), {{"/y/t a", 2}, {"/y/t b", 10}}),
            "C (b): 1 more launch of k (9 -> 10)");
}

TEST(Variants, ARealFailureIsFoundBeforeOneThatWillFailAsksFor) {
  ArtifactFolder folder;
  results::Result failure = result_of({"/b/t", 0});
  const auto real = folder.store(failure, {.job = "1"});
  failure.ctest_verdict = {.failed = false};
  folder.store(failure, {.job = "1"});
  const auto root = [&] { return folder.root(); };
  EXPECT_EQ(results::find_attempt("C", root, results::Prefer::newest_failure).folder, real);
}

TEST(Variants, AreLookedUpAndPrunedApart) {
  ArtifactFolder folder;
  const auto find = [&](const std::string& text, results::Prefer prefer) {
    return results::find_attempt(
        text, [&] { return folder.root(); }, prefer);
  };
  const auto a = folder.store(result_of({"/b/t a", 0}), {.job = "1"});
  const auto b = folder.store(result_of({"/b/t b"}), {.job = "1"});
  EXPECT_THROW(find("C", results::Prefer::newest), std::runtime_error);
  EXPECT_EQ(find("C (b)", results::Prefer::newest).folder, canonical(b));
  EXPECT_EQ(find("C", results::Prefer::newest_failure).folder, a);
  EXPECT_FALSE(results::newest_passing_beside(find("C (a)", results::Prefer::newest)));

  results::keep_newest_runs(folder.store(result_of({"/b/t b"}), {.job = "2"}), 1);
  EXPECT_TRUE(exists(a));
  EXPECT_FALSE(exists(b));
}

}  // namespace
}  // namespace gpuharness::test
