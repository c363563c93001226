#include "listeners/session/case_picker.hpp"

#include <gtest/gtest.h>

namespace gpuharness::listeners {
namespace {

/// The cases that the picker lets run in one iteration over A.a, A.b, B.a and B.b.
std::string picked(CasePicker& picker, int iteration = 0) {
  picker.begin_iteration(iteration);
  os::Strings names{"A.a", "A.b", "B.a", "B.b"};
  std::erase_if(names, [&](const std::string& name) { return !picker.wants(name); });
  return os::join(names, " ");
}

TEST(CasePicker, RunsEverythingOrExactlyOneName) {
  CasePicker picker;
  EXPECT_EQ(picked(picker), "A.a A.b B.a B.b");
  EXPECT_EQ(picker.iterations_left(3), 3);
  picker.run_only("A.b");
  EXPECT_EQ(picked(picker), "A.b");
}

TEST(CasePicker, ReplaysFromTheOriginalProcesssFirstCaseToTheTarget) {
  CasePicker picker;
  picker.replay({.name = "B.a", .first_case = "A.b"});
  EXPECT_EQ(picked(picker), "A.b B.a");
  EXPECT_EQ(picked(picker, 1), "");
}

TEST(CasePicker, ReplaysEarlierIterationsInFull) {
  CasePicker picker;
  picker.replay({.name = "A.b", .iteration = 1, .first_case = "A.a"});
  EXPECT_EQ(picked(picker, 0), "A.a A.b B.a B.b");
  EXPECT_FALSE(picker.is_replay_target("A.b"));
  EXPECT_EQ(picked(picker, 1), "A.a A.b");
  EXPECT_TRUE(picker.is_replay_target("A.b"));
}

TEST(CasePicker, ReplaysTheTargetEvenIfTheFirstCaseIsFilteredOut) {
  CasePicker picker;
  picker.replay({.name = "B.a", .first_case = "Other.Case"});
  EXPECT_EQ(picked(picker), "B.a");
}

TEST(CasePicker, ResumesOnlyTheInterruptedIteration) {
  CasePicker picker;
  picker.resume({.resumed = true, .iterations = 2, .cases = {{"A.a"}}, .suites = {{"B"}}});
  EXPECT_EQ(picker.iterations_left(5), 2);
  EXPECT_EQ(picked(picker), "A.b");
  EXPECT_NE(picker.earlier_result("B.b"), nullptr);
  EXPECT_EQ(picker.earlier_result("BB.b"), nullptr);
  EXPECT_EQ(picker.earlier_result(""), nullptr);
  EXPECT_EQ(picked(picker, 1), "A.a A.b B.a B.b");
  EXPECT_EQ(picker.earlier_result("A.a"), nullptr);
}

TEST(CasePicker, RunsNothingWhenOnlyTheSummaryIsLeft) {
  CasePicker picker;
  picker.resume({.resumed = true, .summary_only = true, .outside_cases = {.parts = {{}}}});
  EXPECT_EQ(picked(picker), "");
  EXPECT_EQ(picker.earlier_result("")->part_count, 1);
}

TEST(CasePicker, HandsBackAnEarlierResultUnchanged) {
  using Type = protocol::ResultPart::Type;
  const protocol::CaseResult original{
      "A.a", {{Type::fatal_failure, "a.cpp", 3, "wrong"}, {Type::skip}}, {"key", "value"}, 10, 20};
  CasePicker picker;
  picker.resume({.resumed = true, .cases = {original}});
  EXPECT_EQ(protocol::pack(to_protocol("A.a", *picker.earlier_result("A.a"))),
            protocol::pack(original));
}

TEST(CasePicker, RecallsAnUnknownFileAsAnEmptyText) {
  CasePicker picker;
  picker.resume({.resumed = true, .cases = {{"A.a", {{.message = "thrown"}}}}});
  EXPECT_STREQ(picker.earlier_result("A.a")->parts[0].file, "");
}

}  // namespace
}  // namespace gpuharness::listeners
