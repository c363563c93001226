// The delays of GPUHARNESS_SHAKE=warps, their budget, and the marks with which conflicts are found.
#include <gmock/gmock.h>

#include <random>

#include "harness/instrument/conflict_log.h"
#include "harness/shake/warps/warp_budget.hpp"

namespace gpuharness::instrument {
namespace {

constexpr WarpPlan rising_starts{.delays_start = 1};
constexpr WarpPlan falling_starts{.delays_start = 1, .is_falling = 1};
constexpr WarpPlan rising_stores{.delays_stores = 1};
constexpr WarpPlan falling_stores{.delays_stores = 1, .is_falling = 1};

/// Two warps of one launch, both in blocks that are delayed.
std::pair<WarpPosition, WarpPosition> two_warps(std::mt19937& random) {
  WarpPosition first{.blocks = 1 + random() % (1U << random() % 20)};
  first.warps = 1 + random() % 32;
  WarpPosition second = first;
  for (WarpPosition* each : {&first, &second}) {
    each->block = random() % delayed_blocks(first);
    each->warp = random() % first.warps;
  }
  return {first, second};
}

TEST(WarpPlan, TheFallingSchedulesTurnEveryOrderRound) {
  std::mt19937 random(1);
  for (int i = 0; i < 20'000; ++i) {
    const auto [a, b] = two_warps(random);
    const auto lead = [](std::int64_t first, std::int64_t second) { return second - first; };
    const auto start_lead =
        lead(start_delay_ns(a, rising_starts), start_delay_ns(b, rising_starts));
    ASSERT_EQ(start_lead,
              -lead(start_delay_ns(a, falling_starts), start_delay_ns(b, falling_starts)));
    const auto store_lead = [&, a = a, b = b](const WarpPlan& plan) {
      return lead(store_delay_ns(first_state(a, plan)), store_delay_ns(first_state(b, plan)));
    };
    ASSERT_EQ(store_lead(rising_stores), -store_lead(falling_stores));
    if (a.block == b.block && a.warp < b.warp) {
      ASSERT_GE(start_lead, 4000);
    }
    if (a.block < b.block && a.warp == b.warp) {
      ASSERT_GE(start_lead, 500);
    }
  }
}

TEST(WarpPlan, NoWarpWaitsLongHoweverManyBarriersAndStoresItHas) {
  std::mt19937 random(2);
  for (int i = 0; i < 500; ++i) {
    const WarpPosition at = two_warps(random).first;
    for (const WarpPlan& plan : {rising_starts, falling_starts, rising_stores, falling_stores}) {
      std::uint64_t ns = start_delay_ns(at, plan);
      WarpState state = first_state(at, plan);
      for (; state.stores < 100; ++state.stores, ++state.barriers)
        ns += store_delay_ns(state) + barrier_delay_ns(state);
      ASSERT_LT(ns, 8'000'000U);
      ASSERT_EQ(store_delay_ns(state) + barrier_delay_ns(state), 0U);
    }
  }
}

TEST(WarpPlan, TheOrderAfterABarrierTurnsRoundAtEverySecond) {
  WarpState state = first_state({.blocks = 1, .warps = 2}, rising_starts);
  std::vector<std::uint32_t> delays;
  for (; state.barriers < 5; ++state.barriers) delays.push_back(barrier_delay_ns(state));
  EXPECT_THAT(delays, testing::ElementsAre(0, 0, 32'000, 32'000, 0));
}

TEST(WarpPlan, LateBlocksAndAPlanWithoutAScheduleAreNotDelayed) {
  const WarpPosition late{.block = 2048, .blocks = 5000, .warp = 1, .warps = 2};
  EXPECT_EQ(start_delay_ns(late, rising_starts), 0U);
  EXPECT_EQ(store_delay_ns(first_state(late, rising_stores)), 0U);
  EXPECT_EQ(barrier_delay_ns(first_state({.blocks = 1, .warp = 1, .warps = 2}, {})), 0U);
}

TEST(AccessMark, KeepsItsThreadAndInstruction) {
  const std::uint64_t pc = 0x7f12'03ff'fff0;
  const AccessMark mark = mark_of(pc, 123'456'789, 1025, true, false);
  EXPECT_EQ(thread_of(mark), 123'456'789U);
  EXPECT_EQ(barriers_of(mark), 1U);
  EXPECT_TRUE(is_write(mark) && !is_atomic(mark));
  EXPECT_EQ(pc_of(mark, pc + 4096), pc);
  EXPECT_EQ(pc_of(mark, pc - 4096), pc);
}

TEST(AccessMark, ABarrierOrdersOnlyTheWarpsOfOneBlock) {
  const auto write = [](std::uint64_t thread, std::uint32_t barriers, bool is_atomic = false) {
    return mark_of(16, thread, barriers, true, is_atomic);
  };
  EXPECT_TRUE(is_conflict(write(0, 0), write(32, 0), 64));
  EXPECT_FALSE(is_conflict(write(0, 0), write(32, 1), 64));
  EXPECT_TRUE(is_conflict(write(0, 0), write(64, 1), 64));
  EXPECT_FALSE(is_conflict(write(0, 0), write(31, 0), 64));
  EXPECT_FALSE(is_conflict(write(0, 0, true), write(64, 0, true), 64));
  EXPECT_TRUE(is_conflict(write(0, 0, true), write(64, 0), 64));
  EXPECT_FALSE(is_conflict(0, write(64, 0), 64));
}

class Budget : public testing::Test {
 protected:
  /// Launches a kernel, and patches its module as the budget says.
  shake::WarpBudget::Decision launch(std::uint32_t blocks, bool is_vendors = false) {
    const auto decision =
        budget_.decide({this, this, {blocks, 1, 1}, {256, 1, 1}, 4096, level_, is_vendors});
    level_ = decision.level;
    return decision;
  }

  shake::WarpBudget budget_;
  WarpLevel level_ = WarpLevel::none;
};

TEST_F(Budget, FourSeedsGiveALaunchEverySchedule) {
  std::set<std::optional<unsigned>> schedules;
  for (std::uint64_t seed = 41; seed < 45; ++seed) {
    budget_.reset(seed);
    launch(1);
    schedules.insert(launch(2).schedule);
  }
  EXPECT_THAT(schedules, testing::ElementsAre(0U, 1U, 2U, 3U));
}

TEST_F(Budget, ALongLoopIsShakenAtFirstAndThenRunsUnpatched) {
  int shaken = 0;
  int patched = 0;
  for (int i = 0; i < 1000; ++i) {
    shaken += launch(4).schedule ? 1 : 0;
    patched += level_ != WarpLevel::none ? 1 : 0;
  }
  EXPECT_EQ(shaken, 4);
  EXPECT_EQ(patched, 12);
}

TEST_F(Budget, ALoopOverShapesIsBoundedToo) {
  int shaken = 0;
  for (std::uint32_t blocks = 1; blocks < 200; ++blocks) shaken += launch(blocks).schedule ? 1 : 0;
  EXPECT_EQ(shaken, 16);
}

TEST_F(Budget, LargerLaunchesGetFewerHooks) {
  EXPECT_EQ(launch(32).level, WarpLevel::shared_stores);
  EXPECT_EQ(launch(4096).level, WarpLevel::global_stores);
  EXPECT_EQ(launch(4097).level, WarpLevel::barriers);
  EXPECT_EQ(launch(4097).level, WarpLevel::none);
}

TEST_F(Budget, NvidiasKernelsAreLeftAlone) {
  EXPECT_FALSE(launch(1, true).schedule);
  EXPECT_EQ(level_, WarpLevel::none);
}

}  // namespace
}  // namespace gpuharness::instrument
