#include <gtest/gtest.h>

#include <algorithm>

#include "tool/ctest/gate/refusals.hpp"
#include "tool/ctest/gate/reruns.hpp"

namespace gpuharness::ctest {
namespace {

using CaseNames = std::set<std::string>;

/// A semicolon stands for the end of a record. The log arrives one byte at a time.
Refusals refusals_in(std::string log) {
  std::replace(log.begin(), log.end(), ';', '\0');
  Refusals refusals;
  for (const char byte : log) refusals.read({&byte, 1});
  return refusals;
}

TEST(Refusals, ACaseThatPassesAnswersItsRefusal) {
  EXPECT_TRUE(refusals_in("b1 A;r1 ;").any_unanswered());
  EXPECT_TRUE(refusals_in("b1 A;r1 ;f1 ;").any_unanswered());
  EXPECT_FALSE(refusals_in("b1 A;r1 ;r1 ;p1 ;b1 B;f1 ;").any_unanswered());
}

TEST(Refusals, NoCaseAnswersOneInSetUpOrInAnotherProcess) {
  EXPECT_TRUE(refusals_in("r1 ;b1 A;p1 ;").any_unanswered());
  EXPECT_TRUE(refusals_in("b1 A;b2 A;r2 ;p1 ;").any_unanswered());
}

TEST(Refusals, ExplainNoFailureOrCrashThatCameFirst) {
  const Refusals refusals = refusals_in("b1 A;f1 ;b1 B;b2 C;p2 ;b2 D;r2 ;f2 ;b2 E;f2 ;");
  EXPECT_EQ(refusals.failed_earlier(), (CaseNames{"A", "B"}));
  EXPECT_EQ(refusals.passed(), CaseNames{"C"});
  EXPECT_EQ(refusals_in("b1 A;b2 A;r2 ;").failed_earlier(), CaseNames{});
}

TEST(Refusals, ABatchLosesItsSettledCasesUnlessItWritesAReport) {
  const os::Strings batch{"tests", "--gtest_filter=A:B:C", "x"};
  EXPECT_EQ(batch_without(batch, {"A", "C"}), (os::Strings{"tests", "--gtest_filter=B", "x"}));
  EXPECT_FALSE(batch_without(batch, {"A", "B", "C"}));
  EXPECT_FALSE(batch_without({"tests", "--gtest_filter=A:B", "--gtest_output=xml:x"}, {"A"}));
}

TEST(Reruns, TheSummarySaysOnlyWhatHappened) {
  EXPECT_EQ(describe_reruns({}), "");
  EXPECT_EQ(describe_reruns({{"b", Rerun::could_not_wait}, {"a", Rerun::failed, false}}),
            "2 tests failed after being refused GPU memory while other tests ran:\n"
            "  a ran again beside another test, and failed again\n"
            "  b did not run again, because CTest would have timed it as it waited\n");
}

}  // namespace
}  // namespace gpuharness::ctest
