#include "tool/replay/values/operands.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest-spi.h>

#include <cmath>
#include <random>
#include <sstream>

#include "common/values/region.hpp"

namespace gpuharness::test {
namespace {

using replay::BitPattern;
using replay::Operand;
using values::Format;

/// The message comes from the GoogleTest that the tests are built with.
std::vector<Operand> operands_of(const std::function<void()>& assertion) {
  testing::TestPartResultArray results;
  {
    const testing::ScopedFakeTestPartResultReporter catcher(&results);
    assertion();
  }
  return replay::operands_in(results.GetTestPartResult(0).message());
}

template <class T>
bool prints_as(T value, std::string_view text, Format format) {
  const auto number = replay::take_number(text);
  const auto pattern = number ? BitPattern::of(*number, format) : std::nullopt;
  return pattern && pattern->matches(reinterpret_cast<const char*>(&value));
}

TEST(Operands, ALiteralIsNoOperand) {
  const int got = 7;
  const auto operands = operands_of([&] { EXPECT_EQ(5U, got) << "at 1031"; });
  ASSERT_EQ(operands.size(), 1);
  EXPECT_EQ(operands[0].side, 1);
  EXPECT_EQ(operands[0].value->value, 7);
  EXPECT_EQ(operands[0].expected->value, 5);
  EXPECT_THAT(operands[0].mentioned, testing::ElementsAre(1031));
  EXPECT_EQ(operands_of([&] { EXPECT_NEAR(got, 2.5F, 1e-3); }).size(), 1);
}

TEST(Operands, NearnessKeepsItsToleranceInTheContext) {
  const float got = NAN;
  const double other = 2;
  const auto wide = operands_of([&] { EXPECT_NEAR(got, other, 0.5); });
  const auto narrow = operands_of([&] { EXPECT_NEAR(got, other, 0.25); });
  ASSERT_EQ(wide.size(), 2);
  EXPECT_TRUE(std::isnan(wide[0].value->value));
  EXPECT_EQ(wide[1].value->value, 2);
  EXPECT_NE(wide[0].context, narrow.at(0).context);
}

TEST(Operands, AnOrderingIsTurnedRoundForItsRightSide) {
  const int low = 1;
  const int high = 2;
  const auto operands = operands_of([&] { EXPECT_GE(low, high); });
  ASSERT_EQ(operands.size(), 2);
  EXPECT_EQ(operands[0].expectation, "a value >= 2");
  EXPECT_EQ(operands[1].expectation, "a value <= 1");
  EXPECT_TRUE(operands[0].should_be_greater && !operands[1].should_be_greater);
}

TEST(Operands, EveryByteIsReadAsItsCode) {
  for (int code = 0; code < 256; ++code) {
    const std::vector<unsigned char> got{9, static_cast<unsigned char>(code), ','};
    const std::vector<unsigned char> wanted{9, static_cast<unsigned char>(code + 1), ','};
    const Operand operand = operands_of([&] { EXPECT_EQ(got, wanted); }).at(0);
    EXPECT_EQ(operand.start.size(), 3) << code;
    EXPECT_EQ(operand.index, 1) << code;
    EXPECT_EQ(operand.value->value, code);
  }
}

TEST(Operands, ContainerMatchersGiveTheIndex) {
  const std::vector<int> wanted(50, 3);
  std::vector<int> got = wanted;
  got[40] = 4;
  for (const testing::Matcher<std::vector<int>>& matcher :
       std::vector<testing::Matcher<std::vector<int>>>{testing::ElementsAreArray(wanted),
                                                       testing::Each(3),
                                                       testing::Pointwise(testing::Eq(), wanted)}) {
    const Operand operand = operands_of([&] { EXPECT_THAT(got, matcher); }).at(0);
    EXPECT_EQ(operand.start.size(), 32);
    EXPECT_EQ(operand.index, 40);
    EXPECT_EQ(operand.expected->value, 3);
  }
  EXPECT_FALSE(operands_of([&] { EXPECT_EQ(got, wanted); }).at(0).index);
}

struct UnprintablePair {
  int first;
  int second;
  bool operator==(const UnprintablePair&) const = default;
};

TEST(Operands, AnObjectIsComparedByWords) {
  const UnprintablePair got{1, 2};
  const UnprintablePair wanted{1, 3};
  const Operand operand = operands_of([&] { EXPECT_EQ(got, wanted); }).at(0);
  EXPECT_EQ(operand.object_bytes, 8);
  EXPECT_EQ(operand.index, 1);
  EXPECT_EQ(operand.value->text, "0x00000002");
}

TEST(Operands, OtherMessagesGiveNone) {
  const std::string text = "12";
  EXPECT_THAT(operands_of([&] { EXPECT_EQ(text, "13"); }), testing::IsEmpty());
  EXPECT_THAT(operands_of([&] { EXPECT_EQ(text.data(), nullptr); }), testing::IsEmpty());
  EXPECT_THAT(operands_of([&] { EXPECT_TRUE(text.empty() || text[0] == 0); }), testing::IsEmpty());
  EXPECT_THAT(operands_of([&] { ADD_FAILURE() << 12; }), testing::IsEmpty());
}

TEST(Operands, AMessageMayBeCutAnywhere) {
  for (const std::string_view message :
       {"Value of: x\nExpected: has 2 elements where\nelement #1 is equal to 3\n  Actual: { 1, 'A' "
        "(65, 0x41) }, whose element #1 (2) isn't, where the value pair (2, 3) at index #1",
        "The difference between a and b\na evaluates to 1,\nb evaluates to 2, and\nc evaluates to "
        "0.",
        "Expected equality of these values:\n  a\n    Which is: 4-byte object <01-00 00-00>\n  2",
        "Expected: (a) < (b), actual: 3 vs 2"}) {
    for (std::size_t size = 0; size <= message.size(); ++size) {
      for (const Operand& operand : replay::operands_in(message.substr(0, size)))
        EXPECT_FALSE(operand.start.empty());
    }
    EXPECT_FALSE(replay::operands_in(message).empty()) << message;
  }
}

TEST(BitPatterns, MatchAFloatAtAnyPrecisionButNotItsNeighbourhood) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test must repeat.
  for (int round = 0; round < 2000; ++round) {
    const float value =
        std::ldexp(std::uniform_real_distribution<float>(-1, 1)(random), round % 80 - 40);
    std::ostringstream text;
    text.precision(6 + round % 12);
    text << value;
    EXPECT_TRUE(prints_as(value, text.str(), Format::float32)) << text.str();
    EXPECT_FALSE(prints_as(value * 1.0001F, text.str(), Format::float32)) << text.str();
    EXPECT_FALSE(prints_as(-value, text.str(), Format::float32)) << text.str();
  }
}

TEST(BitPatterns, SpecialValues) {
  EXPECT_TRUE(prints_as(-0.0F, "0", Format::float32));
  EXPECT_TRUE(prints_as(0xffff'ffffU, "nan", Format::float32));
  EXPECT_FALSE(prints_as(INFINITY, "nan", Format::float32));
  EXPECT_TRUE(prints_as(-HUGE_VAL, "-inf", Format::float64));
  EXPECT_TRUE(prints_as(std::uint16_t{0xc500}, "-5", Format::half));
  EXPECT_TRUE(prints_as(std::uint16_t{0x3fc0}, "1.5", Format::bfloat16));
  EXPECT_TRUE(prints_as(~std::uint64_t{0}, "18446744073709551615", Format::int64));
  EXPECT_FALSE(prints_as(~std::uint64_t{1}, "18446744073709551615", Format::int64));
  EXPECT_FALSE(prints_as(0, "4294967296", Format::int32));
  EXPECT_FALSE(prints_as(2, "2.5", Format::int32));
}

TEST(Regions, PositionsAndAddressesAgree) {
  const values::Region region{1000, 3, 4, 8, 2, 40};
  std::uint64_t found = 0;
  for (std::uint64_t address = 990; address < 1100; ++address) {
    const auto position = region.position_of(address);
    if (!position) continue;
    EXPECT_EQ(*position, found++);
    EXPECT_EQ(region.address_at(*position), address);
  }
  EXPECT_EQ(found, region.bytes());
}

TEST(Operands, OfCatch2AreReadFromItsExpansion) {
  const auto whole = replay::operands_in(
      "REQUIRE( f( x ) == 3093 )\nwith expansion:\n  3094 (0xc16) == 3093 (0xc15)");
  ASSERT_EQ(whole.size(), 1);
  EXPECT_EQ(whole[0].value.value().text, "3094");
  EXPECT_EQ(whole[0].expected.value().text, "3093");

  const auto list =
      replay::operands_in("CHECK( a == b )\nwith expansion:\n  { 1.5f, 2.5f }\n==\n{ 1.5f, 3.0f }");
  ASSERT_EQ(list.size(), 2);
  EXPECT_EQ(list[0].index, 1);
  EXPECT_EQ(list[0].value.value().text, "2.5");
  EXPECT_TRUE(replay::operands_in("CHECK( a )\nwith expansion:\n  false").empty());
}

TEST(Operands, OfPytestAreReadFromItsFirstLine) {
  const auto operands = replay::operands_in("AssertionError: assert 7 < 5\n +  where 7 = f(2)");
  ASSERT_EQ(operands.size(), 2);
  EXPECT_EQ(operands[0].expectation, "a value < 5");
  EXPECT_TRUE(replay::operands_in("assert 'a' == 'b'").empty());
}

}  // namespace
}  // namespace gpuharness::test
