#include "tool/replay/stop_plan.hpp"

#include <gtest/gtest.h>

namespace gpuharness::replay {
namespace {

/// A case that fails after the second of its three launches, under GPUHARNESS_DEBUG=break.
class StopsAtExplanation : public testing::Test {
 protected:
  void SetUp() override {
    options.debug = settings::Debug::stop;
    result.totals.launches = 3;
    result.failures = {{.launches_before = 2}};
  }

  results::JudgedScope scope{.break_requested = true};
  results::Result& result = scope.attempt.result;
  settings::Settings options;
  Diagnosis diagnosis{.occasion = Occasion::after_verdict,
                      .attempt = scope.attempt,
                      .settings = options,
                      .scope = &scope};
};

TEST_F(StopsAtExplanation, OnlyIfNoLaunchFollowsOrTheFailureIsFatal) {
  EXPECT_FALSE(stops_at_explanation(diagnosis));
  result.failures.push_back({.launches_before = 2, .fatal = true});
  EXPECT_TRUE(stops_at_explanation(diagnosis));
  result.failures.back().launches_before = 3;
  EXPECT_FALSE(stops_at_explanation(diagnosis));
  result.failures = {{.launches_before = 3}};
  EXPECT_TRUE(stops_at_explanation(diagnosis));
  options.debug = settings::Debug::off;
  EXPECT_FALSE(stops_at_explanation(diagnosis));
}

TEST_F(StopsAtExplanation, InTheCommandUnlessThereIsAnOptionOrAFault) {
  diagnosis.occasion = Occasion::debug;
  EXPECT_TRUE(stops_at_explanation(diagnosis));
  diagnosis.stop.launch = 1;
  EXPECT_FALSE(stops_at_explanation(diagnosis));
  diagnosis.stop = {};
  result.fault = analysis::Fault{"E"};
  EXPECT_FALSE(stops_at_explanation(diagnosis));
}

TEST(FindingToStopAt, IsTheEarliestAndThenTheOneWithALine) {
  analysis::Findings findings{{.rule = "small-grid", .launch = 1},
                              {.rule = "never-written"},
                              {.rule = "first-nan", .line = 1, .launch = 4},
                              {.rule = "first-difference", .launch = 4},
                              {.rule = "wrong-value", .line = 7, .launch = 4}};
  EXPECT_EQ(finding_to_stop_at(findings), &findings[4]);
  findings[2].launch = 3;
  EXPECT_EQ(finding_to_stop_at(findings), &findings[2]);
  findings[2].confirmed = false;
  EXPECT_EQ(finding_to_stop_at(findings), &findings[4]);
  findings.resize(3);
  EXPECT_EQ(finding_to_stop_at(findings), &findings[2]);
  findings.resize(2);
  EXPECT_EQ(finding_to_stop_at(findings), nullptr);
}

TEST(FindingToStopAt, MayBeAnErrorThatShakingHasConfirmed) {
  analysis::Findings findings{{.rule = "race", .launch = 2, .confirmed = true},
                              {.rule = "out-of-bounds", .launch = 1}};
  EXPECT_EQ(finding_to_stop_at(findings), &findings[0]);
  findings[1].confirmed = true;
  findings.push_back({.rule = "wrong-value", .launch = 3});
  EXPECT_EQ(finding_to_stop_at(findings), &findings[1]);
}

}  // namespace
}  // namespace gpuharness::replay
