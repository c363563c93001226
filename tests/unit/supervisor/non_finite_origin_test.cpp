#include "tool/replay/non_finite_origin.hpp"

#include <gmock/gmock.h>

#include "common/protocol/non_finite_write.hpp"
#include "common/protocol/packing.hpp"

namespace gpuharness::replay {
namespace {

class NonFiniteOriginTest : public testing::Test {
 protected:
  using Kind = protocol::NonFiniteWrite::Kind;

  /// Adds the next launch. It was given an infinity by launch `source`, unless that is 0.
  void launch(Kind kind, std::uint64_t source = 0, bool at_same_index = true) {
    const std::uint64_t number = snapshots_.size() + 1;
    names_.texts[number] = protocol::pack(protocol::NonFiniteWrites{
        {kind, "out", 7, {source != 0 ? "in" : "", at_same_index, source}}});
    snapshots_.push_back({number, 0, number});
  }

  NonFiniteOrigin origin(const RejectedValue& rejected = {}) const {
    return find_non_finite_origin(snapshots_, names_, rejected);
  }

  Snapshots snapshots_;
  journal::Names names_;
};

TEST_F(NonFiniteOriginTest, AnInfinityAloneIsPassedOver) {
  launch(Kind::infinity);
  EXPECT_EQ(origin().launch, 0U);
  EXPECT_EQ(origin({.shows_nan = true}).remark, "no launch was seen to write a NaN");
  launch(Kind::nan);
  EXPECT_EQ(origin().launch, 2U);
  EXPECT_EQ(origin().text, "wrote a NaN to out");
  EXPECT_EQ(origin().element, 7U);
}

TEST_F(NonFiniteOriginTest, ANanNamesTheInfinityThatItWasGiven) {
  launch(Kind::infinity);
  launch(Kind::infinity, 1);
  launch(Kind::nan, 2);
  EXPECT_EQ(
      origin().text,
      "wrote a NaN to out; before it, in held an infinity, and launch 2 was the last to write "
      "infinities there, which go back to launch 1");
}

TEST_F(NonFiniteOriginTest, ARejectedInfinityIsFollowedBackAtItsIndex) {
  launch(Kind::infinity);
  launch(Kind::infinity, 1, false);
  launch(Kind::infinity, 2);
  launch(Kind::infinity);
  EXPECT_EQ(origin({.shows_infinity = true}).launch, 4U);
  EXPECT_EQ(origin({.shows_infinity = true, .launches_before = 3}).launch, 2U);
  EXPECT_EQ(origin({.shows_infinity = true, .writer = 3}).launch, 2U);
  EXPECT_EQ(origin({.shows_infinity = true, .writer = 5}).launch, 0U);
  EXPECT_EQ(origin({.shows_infinity = true, .writer = 5, .element = 7}).launch, 4U);
  EXPECT_EQ(origin({.shows_infinity = true, .writer = 0}).launch, 0U);
}

TEST_F(NonFiniteOriginTest, BitsOfUnknownTypeCountOnlyForARejectedNan) {
  launch(Kind::nan_bits);
  EXPECT_EQ(origin().launch, 0U);
  EXPECT_THAT(origin({.shows_nan = true}).text, testing::HasSubstr("a NaN if"));
  launch(Kind::nan);
  EXPECT_EQ(origin({.shows_nan = true}).launch, 2U);
  EXPECT_THAT(origin().remark, testing::StartsWith("launch 1 wrote bits"));
}

TEST_F(NonFiniteOriginTest, BitsThatProveToBeANanAreNamed) {
  launch(Kind::nan_bits);
  launch(Kind::nan);
  names_.texts[2] = protocol::pack(
      protocol::NonFiniteWrites{{Kind::nan, "out"}, {Kind::earlier_nan, "in", 3, {.writer = 1}}});
  EXPECT_EQ(origin().launch, 1U);
  EXPECT_EQ(origin().text, "wrote a NaN that launch 2 was given as in");
}

TEST_F(NonFiniteOriginTest, ANanIsInDoubtUnlessItReachedTheTracedLaunch) {
  using testing::HasSubstr;
  launch(Kind::nan);
  launch(Kind::kept_nan);
  EXPECT_EQ(origin({.shows_nan = true, .writer = 1}).doubt, "");
  EXPECT_EQ(origin({.shows_nan = true, .writer = 2}).doubt, "");
  EXPECT_THAT(origin({.shows_nan = true, .writer = 3}).doubt, HasSubstr("launch 3 wrote the"));
  EXPECT_THAT(origin({.shows_nan = true, .writer = 0}).doubt, HasSubstr("no launch wrote"));
  EXPECT_THAT(origin({.shows_nan = true}).doubt, HasSubstr("not traced"));
  EXPECT_THAT(origin().doubt, HasSubstr("shows no NaN"));
}

TEST_F(NonFiniteOriginTest, ANanNamesTheNanThatItWasGiven) {
  launch(Kind::nan);
  names_.texts[1] = protocol::pack(
      protocol::NonFiniteWrites{{Kind::nan, "out", 7, {.place = "in", .is_nan = true}}});
  EXPECT_EQ(origin().text, "wrote a NaN to out; before it, in already held a NaN");
}

TEST(RejectedValue, ComesFromTheTracedValueOrElseTheFailure) {
  const auto shown = [](const std::string& failure, const std::string& traced = "") {
    results::Result result;
    result.failures.push_back({.message = failure});
    if (!traced.empty()) result.findings.push_back({.rule = "wrong-value", .message = traced});
    const RejectedValue rejected = rejected_value(result);
    return std::string(rejected.shows_nan ? "nan" : "") + (rejected.shows_infinity ? "inf" : "");
  };
  EXPECT_EQ(shown("Which is: -nan"), "nan");
  EXPECT_EQ(shown("x evaluates to -inf,"), "inf");
  EXPECT_EQ(shown("Value of: std::isfinite(x)"), "naninf");
  EXPECT_EQ(shown("info.nanoseconds\n  Which is: 3"), "");
  EXPECT_EQ(shown("Which is: inf", "Expected inf, got 3: element 1 of nan.cu:3"), "");
  EXPECT_EQ(shown("", "Expected 3, got NaN: element 1"), "nan");
  EXPECT_EQ(shown("", "The left side was -inf, which came from the device"), "inf");
}

}  // namespace
}  // namespace gpuharness::replay
