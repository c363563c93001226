#include "harness/meters/line_sums.hpp"

#include <gtest/gtest.h>

#include "common/debuginfo/machine_code.hpp"

namespace gpuharness::meters {
namespace {

/// Line 20 of a kernel calls line 5 of a helper, which calls the toolkit. Line 21 never runs.
class InlinedLines : public testing::Test {
 protected:
  const LineSum& sum_at(std::uint32_t number) const {
    const auto& lines = map_.lines();
    const auto is_it = [&](const auto& line) { return line.number == number; };
    return sums_.at(std::find_if(lines.begin(), lines.end(), is_it) - lines.begin());
  }

  const debuginfo::LineMap map_{
      {.files = {"/src/k.cu", "/usr/local/cuda/include/a.h", "/src/./k.cu"},
       .rows = {{0, 1, 19}, {16, 1, 20}, {16, 3, 5, 2}, {32, 2, 700, 3}, {48, 1, 21}},
       .end = 64}};
  const std::vector<LineSum> sums_ =
      sum_by_line(map_, std::vector<journal::Counts>{{.hits = 64, .instructions = 2},
                                                     {.hits = 32, .instructions = 3},
                                                     {.hits = 40, .instructions = 5, .sectors = 7},
                                                     {.hits = 0, .instructions = 2}});
};

TEST_F(InlinedLines, TheInnermostLineOfTheUserBearsTheCost) {
  EXPECT_EQ(sum_at(5).counts.instructions, 8U);
  EXPECT_EQ(sum_at(5).counts.sectors, 7U);
  EXPECT_EQ(map_.lines()[sum_at(5).caller].number, 20U);
  EXPECT_EQ(sum_at(700).counts.instructions, 0U);
  EXPECT_EQ(sum_at(20).counts.instructions, 0U);
  EXPECT_EQ(map_.files().size(), 3U);
}

TEST_F(InlinedLines, EveryCallerCountsAsRun) {
  EXPECT_EQ(sum_at(20).counts.with_inlined, 8U);
  EXPECT_EQ(sum_at(20).counts.hits, 40U);
  EXPECT_EQ(sum_at(700).counts.hits, 40U);
  EXPECT_EQ(map_.lines()[map_.first_line()].number, 19U);
}

TEST_F(InlinedLines, ALineWhosePredicateWasFalseHasNotRun) {
  EXPECT_EQ(sum_at(21).counts.hits, 0U);
}

TEST(LineSums, AJoinShowsThatALineRanOnlyIfItIsAllOfThatLine) {
  const debuginfo::LineMap map(
      {.files = {"/src/k.cu"}, .rows = {{0, 1, 7}, {48, 1, 8}}, .end = 64});
  const std::string other(debuginfo::instruction_bytes, '\0');
  const std::string join = "\x41\x79" + other.substr(2);
  const std::string jump = "\x47\x79" + other.substr(2);
  const journal::Counts ran{.hits = 32, .instructions = 1};
  const auto sums = sum_by_line(map, std::vector<journal::Counts>{{}, ran, ran, ran},
                                other + join + jump + join, 9);
  EXPECT_EQ(sums[map.at(0).owner].counts.hits, 0U);
  EXPECT_EQ(sums[map.at(48).owner].counts.hits, 32U);
}

TEST(LineSums, CodeWithoutALineTableKeepsItsTotal) {
  const auto sums = sum_by_line(debuginfo::LineMap({}),
                                std::vector<journal::Counts>(3, {.hits = 32, .instructions = 4}));
  ASSERT_EQ(sums.size(), 1U);
  EXPECT_EQ(sums[0].counts.instructions, 12U);
}

TEST(CodeHash, NoticesAnyFlippedBit) {
  const std::string code(64, 'x');
  for (std::size_t bit = 0; bit < 8 * code.size(); ++bit) {
    std::string changed = code;
    changed[bit / 8] = static_cast<char>(changed[bit / 8] ^ (1 << bit % 8));
    ASSERT_NE(debuginfo::code_hash(changed), debuginfo::code_hash(code)) << bit;
  }
}

}  // namespace
}  // namespace gpuharness::meters
