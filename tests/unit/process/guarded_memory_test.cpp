// Patterns, and the layout of a pool whose buffers are guarded.
#include <gmock/gmock.h>

#include <random>

#include "harness/shake/pools/pool_layout.hpp"

namespace gpuharness::shake {
namespace {

std::pair<std::uint64_t, std::uint64_t> ends_of(AddressRange range) {
  return {range.begin, range.end};
}

TEST(Pattern, DamageReachesFromTheFirstChangedByteToTheLast) {
  std::string content(64, static_cast<char>(pattern_byte));
  EXPECT_FALSE(damage_in(content, 1000));
  content[3] = content[9] = '\0';
  EXPECT_THAT(ends_of(damage_in(content, 1000).value()), testing::Pair(1003, 1010));
}

TEST(PoolLayout, AnAccessIsChargedToTheBufferThatItMostLikelyMeant) {
  const std::string stack;
  PoolLayout layout({1000, 2000});
  EXPECT_FALSE(layout.missed_at(1500));
  for (const std::uint64_t address : {1100, 1140, 1400}) layout.add({address, 40});
  layout.mark_freed(1140, stack);
  const auto missed = [&](std::uint64_t address) { return layout.missed_at(address).value(); };
  EXPECT_EQ(missed(1099).address, 1100U);
  EXPECT_EQ(missed(1140).address, 1100U);
  EXPECT_EQ(missed(1144).freed_at, &stack);
  EXPECT_EQ(missed(1200).address, 1100U);
  EXPECT_EQ(missed(1390).address, 1400U);
  EXPECT_EQ(missed(1999).address, 1400U);
  layout.add({1170, 20});
  EXPECT_EQ(missed(1144).freed_at, nullptr);
}

TEST(PoolLayout, MarginsAndUnusedRangesNeverTouchALiveBuffer) {
  constexpr std::uint64_t size = 500;
  const std::string stack;
  std::mt19937 random(3);
  PoolLayout layout({0, size});
  for (int step = 0; step < 1000; ++step) {
    layout.add({random() % (size - 30), 1 + random() % 30});
    if (step % 3 == 0) layout.mark_freed(layout.live().begin()->first, stack);
    std::vector<int> owners(size);
    for (const auto& [address, buffer] : layout.live()) {
      for (std::uint64_t at = address; at < buffer.end(); ++at) ++owners.at(at);
      for (const AddressRange margin : layout.margins_of({address, buffer.end()})) {
        for (std::uint64_t at = margin.begin; at < margin.end; ++at)
          ASSERT_TRUE(at < size && layout.is_unused(at));
      }
    }
    for (const AddressRange unused : layout.unused_ranges()) {
      for (std::uint64_t at = unused.begin; at < unused.end; ++at) ++owners.at(at);
    }
    ASSERT_EQ(owners, std::vector<int>(size, 1));
  }
}

}  // namespace
}  // namespace gpuharness::shake
