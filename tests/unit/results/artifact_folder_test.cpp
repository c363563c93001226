// The names of attempts, which of them are current, and which are deleted.

#include <gtest/gtest.h>

#include "made_up_results.hpp"
#include "tool/results/attempt_name.hpp"
#include "tool/results/catalogue.hpp"
#include "tool/results/retention.hpp"

namespace gpuharness::test {
namespace {

using results::AttemptName;

constexpr std::size_t mebibyte = 1 << 20;

settings::Origin suite_run(const std::string& job) { return {.job = job, .whole_suite = true}; }

/// Lists the current cases as "TITLE:JOB", once for each attempt.
os::Strings current_attempts(const ArtifactFolder& folder, const std::string& job = {}) {
  os::Strings attempts;
  for (const auto& entry : results::read_catalogue({folder.root()}, job).cases) {
    for (const auto& attempt : entry.attempts) {
      attempts.push_back(entry.title() + ":" + attempt.result().origin.job);
    }
  }
  return attempts;
}

TEST(AttemptName, HoldsTimeJobProcessScopeRankAndShard) {
  results::Result result = passing_result();
  result.started_unix_ms = 1'700'000'000'007;
  EXPECT_EQ(AttemptName::compose(result, 3), "20231114T221320.007-abc123-000003");
  EXPECT_EQ(AttemptName::parse(AttemptName::compose(result, 3)).value().job, "");

  result.origin = {.job = "nightly/7", .rank = 1, .ranks = 2, .shard = 0, .shards = 4};
  const std::string hash = results::job_hash("nightly/7");
  const std::string name = AttemptName::compose(result, 3);
  EXPECT_EQ(name, "20231114T221320.007-" + hash + "-abc123-000003-r1-s0");
  const AttemptName parsed = AttemptName::parse(name).value();
  EXPECT_EQ(parsed.time, "20231114T221320.007");
  EXPECT_EQ(parsed.job, hash);
  EXPECT_EQ(parsed.rank_and_shard, "s0r1");
}

TEST(AttemptName, StaysValidForADamagedJournal) {
  results::Result result = passing_result();
  result.started_unix_ms = UINT64_MAX;
  result.run = "../../x";
  const std::string name = AttemptName::compose(result, 1);
  EXPECT_TRUE(AttemptName::parse(name)) << name;
  EXPECT_EQ(name.find('/'), std::string::npos);
}

TEST(AttemptName, RejectsOtherNames) {
  for (const char* name : {"", "-", "notes", "20231114T221320.007", "20231114T221320.007-r1-s0",
                           "20231114T221320.007-abc-copy", "20231114T221320-abc-000001",
                           "20231114T221320.007-a-b-c-000001"}) {
    EXPECT_FALSE(AttemptName::parse(name)) << name;
  }
}

TEST(CurrentRun, ASuiteRunOutdatesEverythingBeforeIt) {
  ArtifactFolder folder;
  folder.store(passing_result("A"), suite_run("old"));
  folder.store(passing_result("B"), {.job = "by-hand"});
  folder.store(passing_result("C"), suite_run("new"));
  folder.store(passing_result("C"), suite_run("new"));
  EXPECT_EQ(current_attempts(folder), (os::Strings{"C:new", "C:new"}));
  EXPECT_EQ(results::read_catalogue({folder.root()}).outdated, 2U);
  EXPECT_EQ(current_attempts(folder, "old"), os::Strings{"A:old"});
}

TEST(CurrentRun, ALaterCommandReplacesOnlyItsOwnCasesOfASuite) {
  ArtifactFolder folder;
  folder.store(passing_result("A"), suite_run("suite"));
  folder.store(passing_result("B"), suite_run("suite"));
  folder.store(passing_result("B"), {.job = "by-hand"});
  EXPECT_EQ(current_attempts(folder), (os::Strings{"A:suite", "B:by-hand"}));
  const auto catalogue = results::read_catalogue({folder.root()});
  EXPECT_TRUE(catalogue.cases.at(0).earlier_run);
  EXPECT_FALSE(catalogue.cases.at(1).earlier_run);
}

TEST(CurrentRun, ACommandOutdatesOnlyItsOwnEarlierRuns) {
  ArtifactFolder folder;
  results::Result filtered = passing_result("B");
  filtered.invocation.arguments = {"--gtest_filter=B"};
  folder.store(passing_result("Removed"), {.job = "1"});
  folder.store(filtered, {.job = "2"});
  folder.store(passing_result("A"), {.job = "3"});
  EXPECT_EQ(current_attempts(folder), (os::Strings{"A:3", "B:2"}));
}

TEST(CurrentRun, RanksStandSideBySideUntilTheSplitChanges) {
  ArtifactFolder folder;
  folder.store(passing_result("A"), {.job = "1", .rank = 0, .ranks = 2});
  folder.store(passing_result("A"), {.job = "2", .rank = 1, .ranks = 2});
  folder.store(passing_result("A"), {.job = "3", .rank = 0, .ranks = 2});
  EXPECT_EQ(current_attempts(folder), (os::Strings{"A (rank 0):3", "A (rank 1):2"}));
  folder.store(passing_result("A"), {.job = "4", .rank = 0, .ranks = 1});
  EXPECT_EQ(current_attempts(folder), os::Strings{"A (rank 0):4"});
}

TEST(Catalogue, ListsFailuresThenFlakyCasesAndNamesUnreadableResults) {
  ArtifactFolder folder;
  const auto store = [&](const std::string& name, journal::Status status) {
    results::Result result = passing_result(name);
    result.status = status;
    return folder.store(result, suite_run("suite"));
  };
  store("A.Passes", journal::Status::passed);
  store("B.Flaky", journal::Status::failed);
  store("B.Flaky", journal::Status::passed);
  store("C.Hangs", journal::Status::hung);
  os::write_file(store("D.Damaged", journal::Status::passed) / "result.json", "{");

  const auto catalogue = results::read_catalogue({folder.root()});
  ASSERT_EQ(catalogue.cases.size(), 3U);
  EXPECT_TRUE(catalogue.cases[0].id == (analysis::CaseId{"tests", "C.Hangs"}));
  EXPECT_TRUE(catalogue.cases[1].flaky() && catalogue.cases[1].shown().went_wrong());
  EXPECT_FALSE(catalogue.cases[0].flaky() || catalogue.cases[2].flaky());
  EXPECT_EQ(catalogue.problems.size(), 1U);
  EXPECT_EQ(catalogue.outdated, 0U);
}

TEST(KeepNewestRuns, CountsRunsAndNotAttempts) {
  ArtifactFolder folder;
  const auto oldest = folder.store(passing_result(), {.job = "1"});
  const auto repeat_one = folder.store(passing_result(), {.job = "2"});
  const auto repeat_two = folder.store(passing_result(), {.job = "2"});
  const auto newest = folder.store(passing_result(), {.job = "3"});
  results::keep_newest_runs(newest, 3);
  EXPECT_TRUE(exists(oldest));
  results::keep_newest_runs(newest, 2);
  EXPECT_FALSE(exists(oldest));
  EXPECT_TRUE(exists(repeat_one) && exists(repeat_two) && exists(newest));
}

TEST(KeepNewestRuns, SparesOtherCasesOtherRanksForeignFoldersAndLinks) {
  ArtifactFolder folder;
  const auto other_case = folder.store(passing_result("Other"), {.job = "1"});
  const auto other_rank = folder.store(passing_result(), {.job = "1", .rank = 1, .ranks = 2});
  const auto newest = folder.store(passing_result(), {.job = "2"});
  const auto foreign = newest.parent_path() / "my notes";
  const auto link = newest.parent_path() / other_case.filename();
  create_directory(foreign);
  create_directory_symlink(other_case, link);
  results::keep_newest_runs(newest, 1);
  EXPECT_TRUE(exists(other_case) && exists(other_rank) && exists(foreign) && exists(link));
}

TEST(KeepWithin, DeletesTheOldestRunsOnlyAsFarAsNeeded) {
  ArtifactFolder folder;
  const auto oldest = folder.store(passing_result("Z"), suite_run("1"), mebibyte);
  const auto older = folder.store(passing_result("A"), suite_run("2"), mebibyte);
  const auto current = folder.store(passing_result("A"), suite_run("3"), mebibyte);
  EXPECT_EQ(results::keep_within(folder.root(), 4, suite_run("3")), 0U);
  EXPECT_TRUE(exists(oldest));
  EXPECT_EQ(results::keep_within(folder.root(), 3, suite_run("3")), 0U);
  EXPECT_FALSE(exists(oldest.parent_path()));
  EXPECT_TRUE(exists(older) && exists(current / "trace.json"));
}

TEST(KeepWithin, ThenDeletesTheLargestTracesOfPassingCases) {
  ArtifactFolder folder;
  results::Result failing = passing_result("Fails");
  failing.status = journal::Status::failed;
  const auto failed = folder.store(failing, suite_run("1"), 3 * mebibyte);
  const auto small = folder.store(passing_result("Small"), suite_run("1"), mebibyte);
  const auto large = folder.store(passing_result("Large"), suite_run("1"), 2 * mebibyte);
  EXPECT_EQ(results::keep_within(folder.root(), 5, suite_run("1")), 1U);
  EXPECT_TRUE(exists(failed / "trace.json") && exists(small / "trace.json"));
  EXPECT_FALSE(exists(large / "trace.json"));
  const auto result = results::read_result(large / "result.json");
  EXPECT_EQ(result.trace, "");
  EXPECT_EQ(result.capture.notes.size(), 1U);
}

TEST(KeepWithin, TakesRecentOtherRanksForPartOfTheRun) {
  ArtifactFolder folder;
  const auto other_rank = folder.store(passing_result(), {.job = "1", .rank = 1, .ranks = 2});
  const settings::Origin current{.job = "2", .rank = 0, .ranks = 2};
  results::keep_within(folder.root(), 0, current);
  EXPECT_TRUE(exists(other_rank));
  last_write_time(other_rank, last_write_time(other_rank) - std::chrono::hours(25));
  results::keep_within(folder.root(), 0, current);
  EXPECT_FALSE(exists(other_rank));
}

}  // namespace
}  // namespace gpuharness::test
