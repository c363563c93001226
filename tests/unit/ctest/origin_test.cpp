#include "common/settings/origin.hpp"

#include <gtest/gtest.h>

#include "helpers.hpp"

namespace gpuharness::settings {
namespace {

Origin origin_in(const os::Variables& variables) {
  const test::ScopedEnvironment environment(variables);
  return this_origin(parse(gather()));
}

/// Returns "RANK/RANKS".
std::string rank_in(const os::Variables& variables) {
  const Origin origin = origin_in(variables);
  return std::to_string(origin.rank) + "/" + std::to_string(origin.ranks);
}

TEST(Origin, AProcessAloneIsARunOfItsOwn) {
  const Origin origin = origin_in({});
  EXPECT_FALSE(origin.whole_suite);
  EXPECT_NE(origin.job, "");
  EXPECT_EQ(origin.job, origin_in({}).job);
  EXPECT_EQ(origin.ranks + origin.shards, 0U);
}

TEST(Origin, TheJobSettingOverridesTheRunOfCtest) {
  os::Variables variables{{CtestRun::id_variable, "17"}, {CtestRun::folder_variable, "/build"}};
  EXPECT_EQ(origin_in(variables).job, "17");
  EXPECT_TRUE(origin_in(variables).whole_suite);
  variables["GPUHARNESS_JOB"] = " nightly ";
  EXPECT_EQ(origin_in(variables).job, "nightly");
  EXPECT_TRUE(origin_in(variables).whole_suite);
}

TEST(Origin, ARunOfCtestNeedsBothVariables) {
  EXPECT_FALSE(origin_in({{CtestRun::id_variable, "17"}}).whole_suite);
}

TEST(Origin, ReadsTheRankOfEachLauncher) {
  EXPECT_EQ(rank_in({{"OMPI_COMM_WORLD_RANK", "1"}, {"OMPI_COMM_WORLD_SIZE", "2"}}), "1/2");
  EXPECT_EQ(rank_in({{"PMI_RANK", "0"}, {"PMI_SIZE", "3"}}), "0/3");
  EXPECT_EQ(rank_in({{"SLURM_PROCID", "3"}, {"SLURM_STEP_NUM_TASKS", "4"}}), "3/4");
}

TEST(Origin, OneRankIsNoParallelJob) {
  EXPECT_EQ(rank_in({{"PMI_RANK", "0"}, {"PMI_SIZE", "1"}}), "0/0");
  EXPECT_EQ(rank_in({{"PMI_SIZE", "4"}}), "0/0");
}

TEST(Origin, MpiOverridesSlurm) {
  EXPECT_EQ(rank_in({{"PMI_RANK", "2"},
                     {"PMI_SIZE", "3"},
                     {"SLURM_PROCID", "0"},
                     {"SLURM_STEP_NUM_TASKS", "8"}}),
            "2/3");
}

TEST(Origin, ReadsTheShard) {
  const Origin origin = origin_in({{"GTEST_SHARD_INDEX", "2"}, {"GTEST_TOTAL_SHARDS", "5"}});
  EXPECT_EQ(origin.shard, 2U);
  EXPECT_EQ(origin.shards, 5U);
}

TEST(Origin, AShardFlagOverridesItsVariable) {
  const test::ScopedEnvironment environment(os::Variables{{"GTEST_SHARD_INDEX", "2"}});
  const Origin origin = this_origin({}, {"--gtest_shard_index=1", "--gtest_total_shards=3"});
  EXPECT_EQ(origin.shard, 1U);
  EXPECT_EQ(origin.shards, 3U);
}

}  // namespace
}  // namespace gpuharness::settings
