#include "tool/analysis/loop_picker.hpp"

#include <gtest/gtest.h>

#include "scope_builder.hpp"

namespace gpuharness::test {
namespace {

journal::Scope timed_loop(std::uint64_t iterations, std::uint64_t gpu_ns,
                          const std::string& name = "Sort", bool fails = false) {
  ScopeBuilder builder(journal::ScopeKind::timed_loop, name);
  if (gpu_ns > 0) builder.kernel("k", {.ns = gpu_ns});
  if (fails) builder.fail_assertion();
  return builder.end({.status = fails ? journal::Status::failed : journal::Status::passed,
                      .iterations = iterations});
}

std::vector<journal::Scope> picked_from(std::vector<journal::Scope> scopes) {
  std::vector<journal::Scope> picked;
  const auto receive = [&](journal::Scope&& scope) { picked.push_back(std::move(scope)); };
  analysis::LoopPicker picker;
  for (auto& scope : scopes) picker.accept(std::move(scope), receive);
  picker.flush(receive);
  return picked;
}

TEST(LoopPicker, KeepsTheLongestLoopWithTheTimesOfItsRepetitions) {
  const auto picked = picked_from({timed_loop(1, 11), timed_loop(10, 100), timed_loop(10, 101),
                                   timed_loop(9, 90), timed_loop(10, 102)});
  ASSERT_EQ(picked.size(), 1U);
  EXPECT_EQ(picked[0].end->iterations, 10U);
  EXPECT_EQ(picked[0].tally.busy.total(), 102U);
  EXPECT_EQ(picked[0].repeats_busy_ns, (std::vector<std::uint64_t>{100, 101, 102}));
}

TEST(LoopPicker, KeepsOneLoopOfEachBenchmark) {
  const auto picked = picked_from({timed_loop(10, 100, "A"), timed_loop(1, 7, "B")});
  ASSERT_EQ(picked.size(), 2U);
  EXPECT_EQ(picked[1].repeats_busy_ns, std::vector<std::uint64_t>{7});
}

TEST(LoopPicker, TakesNoTimeFromALoopWithUntimedWork) {
  ScopeBuilder untimed(journal::ScopeKind::timed_loop, "Sort");
  untimed.kernel("k", {.finishes = false});
  const auto picked = picked_from({timed_loop(10, 100), untimed.end({.iterations = 10})});
  EXPECT_EQ(picked.at(0).repeats_busy_ns, std::vector<std::uint64_t>{100});
}

TEST(LoopPicker, PrefersALoopThatFailedOrNeverEnded) {
  const auto failed = picked_from({timed_loop(10, 100), timed_loop(1, 5, "Sort", true)});
  ASSERT_EQ(failed.size(), 1U);
  EXPECT_EQ(failed[0].end->iterations, 1U);

  const ScopeBuilder crashed(journal::ScopeKind::timed_loop, "Sort");
  const auto picked = picked_from({timed_loop(10, 100), crashed.scope});
  ASSERT_EQ(picked.size(), 1U);
  EXPECT_FALSE(picked[0].end);
}

TEST(LoopPicker, MovesAFailureAfterTheLoopIntoIt) {
  const auto picked = picked_from({timed_loop(10, 100), timed_loop(0, 0, "Sort", true)});
  ASSERT_EQ(picked.size(), 1U);
  EXPECT_EQ(picked[0].end->iterations, 10U);
  EXPECT_TRUE(picked[0].end->status == journal::Status::failed);
  EXPECT_EQ(picked[0].failures.at(0).launches_before, 1U);
}

TEST(LoopPicker, DropsOnlyUneventfulStretchesBetweenLoops) {
  ScopeBuilder quiet(journal::ScopeKind::between_loops);
  ScopeBuilder faulted(journal::ScopeKind::between_loops);
  faulted.fault();
  const auto picked = picked_from(
      {timed_loop(1, 5), quiet.end(), timed_loop(2, 9), faulted.end(), ScopeBuilder().end()});
  ASSERT_EQ(picked.size(), 3U);
  EXPECT_EQ(picked[0].end->iterations, 2U);
  EXPECT_TRUE(picked[1].fault);
  EXPECT_TRUE(picked[2].is(journal::ScopeKind::test));
}

}  // namespace
}  // namespace gpuharness::test
