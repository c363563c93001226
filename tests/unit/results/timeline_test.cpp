#include "tool/analysis/timeline.hpp"

#include <gtest/gtest.h>

#include <random>

namespace gpuharness::analysis {
namespace {

journal::Scope random_scope(std::mt19937& random) {
  journal::Scope scope{.begin = journal::ScopeBegin{.time = 100, .thread = 1},
                       .end = journal::ScopeEnd{900}};
  for (std::uint32_t i = 0; i < 60; ++i) {
    const std::uint64_t start = 1 + random() % 1000;
    const std::uint64_t end = start + random() % 200;
    const std::uint32_t owner = 1 + random() % 2;
    scope.calls.push_back({{.start = start, .end = end}, owner});
    scope.work.push_back({.start = start, .end = end, .stream = owner});
    scope.ranges.push_back(
        {{start, 0, 0, random() % 9, static_cast<journal::RangeEdge>(random() % 4)}, owner});
  }
  return scope;
}

TEST(Timeline, SlicesNeverCrossOnATrack) {
  std::mt19937 random(2);
  for (int round = 0; round < 50; ++round) {
    const Timeline timeline = lay_out(random_scope(random));
    ASSERT_GT(timeline.slices.size(), 120U);
    for (const auto& a : timeline.slices) {
      for (const auto* b = &a + 1; b != timeline.slices.data() + timeline.slices.size(); ++b) {
        if (a.track != b->track) continue;
        const bool nested = b->end <= a.end && !timeline.tracks[a.track].on_device;
        ASSERT_TRUE(a.start <= b->start && (a.end <= b->start || nested));
      }
    }
  }
}

TEST(BusyTime, CountsOverlapOnceAcrossFolds) {
  journal::BusyTime busy;
  constexpr std::uint64_t pairs = 200'000;
  for (std::uint64_t i = 0; i < pairs; ++i) {
    busy.add(i * 10 + 2, i * 10 + 7);
    busy.add(i * 10, i * 10 + 4);
  }
  EXPECT_EQ(busy.total(), pairs * 7);
}

TEST(MemoryLedger, SortsByTimeAndIgnoresOlderMemory) {
  using journal::MemoryChange;
  journal::MemoryLedger ledger;
  ledger.add({.time = 3, .address = 2, .bytes = 50}, 100);
  ledger.add({.time = 1, .address = 1, .bytes = 70}, 100);
  ledger.add({.time = 2, .address = 1, .change = MemoryChange::release}, 100);
  ledger.add({.time = 4, .address = 9, .bytes = 999, .change = MemoryChange::release}, 100);
  ledger.add({.time = 5, .change = MemoryChange::context_end}, 100);
  ledger.apply_pending(100);
  EXPECT_EQ(ledger.peak_device_bytes(), 70U);
  ASSERT_EQ(ledger.curve().size(), 4U);
  EXPECT_EQ(ledger.curve().back().device_bytes, 0U);
}

}  // namespace
}  // namespace gpuharness::analysis
