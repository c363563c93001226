#include "tool/debugger/stop_choice.hpp"

#include <gtest/gtest.h>

#include "tool/analysis/kernel_names.hpp"

namespace gpuharness::debugger {
namespace {

/// A case that launches the kernels fill, sum, fill and check, in that order.
class StopChoice : public testing::Test {
 protected:
  static constexpr journal::TextId case_name = 1;
  static constexpr journal::TextId file_name = 2;

  void SetUp() override {
    names.texts = {{case_name, "A.B"}, {file_name, "a.cu"}, {3, "fill"}, {4, "sum"}, {5, "check"}};
    scope.begin = journal::ScopeBegin{.name = case_name};
    scope.end = journal::ScopeEnd{};
    for (const journal::TextId kernel : {3, 4, 3, 5}) {
      scope.launches.push_back({{.number = ++scope.tally.launches, .name = kernel}});
    }
  }

  void fail_after(std::uint64_t launches, bool is_break_request = false) {
    scope.failures.push_back({{.launches_before = launches,
                               .file = file_name,
                               .line = 9,
                               .is_break_request = is_break_request ? 1U : 0U}});
  }

  /// The description of the stop, or the reason why there is none.
  std::string choice(const StopOptions& options = {}) const {
    try {
      return choose_stop(scope, names, options, settings).description;
    } catch (const std::runtime_error& error) {
      return error.what();
    }
  }

  std::uint64_t launch(const StopOptions& options = {}) const {
    return choose_stop(scope, names, options, settings).launch;
  }

  journal::Scope scope;
  journal::Names names;
  settings::Settings settings;
};

TEST_F(StopChoice, IsTheLaunchAfterTheFirstFailure) {
  fail_after(1);
  fail_after(3);
  EXPECT_EQ(launch(), 2U);
  EXPECT_EQ(choice(), "launch 2 of A.B, sum: the first launch after the failure at a.cu:9");
}

TEST_F(StopChoice, IsTheLaunchBeforeAFailureThatNoneFollows) {
  fail_after(4);
  EXPECT_EQ(choice(),
            "launch 4 of A.B, check: the last launch before the failure at a.cu:9, as none follows "
            "it");
}

TEST_F(StopChoice, PassesOverRefusedLaunches) {
  fail_after(2);
  scope.refused = {3};
  EXPECT_EQ(launch(), 4U);
  scope.refused = {2, 3, 4};
  EXPECT_EQ(launch(), 1U);
  scope.refused = {1, 2, 3, 4};
  EXPECT_EQ(choice(), "the case ran no kernel, so there is none to stop in");
}

TEST_F(StopChoice, NeverLooksPastAFatalFailure) {
  fail_after(2);
  fail_after(3);
  scope.failures.back().is_fatal = 1;
  EXPECT_EQ(launch(), 3U);
  EXPECT_TRUE(stops_after_failure(scope, names, settings));
  scope.failures.back().launches_before = 2;
  EXPECT_EQ(choice(),
            "launch 2 of A.B, sum: the last launch before the failure at a.cu:9, as those after a "
            "fatal failure only clean up");
  EXPECT_FALSE(stops_after_failure(scope, names, settings));
}

TEST_F(StopChoice, PassesOverHelperKernels) {
  fail_after(2);
  settings.helper_kernels = {"fill"};
  EXPECT_EQ(launch(), 4U);
  settings.helper_kernels = {"fill", "ch*"};
  EXPECT_EQ(choice(),
            "launch 2 of A.B, sum: the last launch before the failure at a.cu:9 but for helper "
            "kernels, as only helper kernels follow it");
  EXPECT_EQ(launch({.kernel = "fill"}), 1U);
  settings.helper_kernels = {"*"};
  EXPECT_TRUE(choice().starts_with("the case ran no kernel before the failure at a.cu:9 but for"));
}

TEST_F(StopChoice, AKernelIsFoundByItsId) {
  const std::string id = analysis::kernel_id("check");
  EXPECT_EQ(choice({.kernel = id}), "launch 4 of A.B, check: the first that matches " + id);
  EXPECT_EQ(launch({.kernel = "#" + id}), 4U);
}

TEST_F(StopChoice, AFindingMustStillFitItsLaunch) {
  analysis::Finding finding{.rule = "wrong-value", .kernel = "sum", .launch = 2};
  EXPECT_EQ(stop_at_finding(scope, names, finding).value_or(Stop{}).launch, 2U);
  finding.launch = 3;
  EXPECT_FALSE(stop_at_finding(scope, names, finding));
  scope.launches[2].is_graph = 1;
  EXPECT_EQ(stop_at_finding(scope, names, finding).value_or(Stop{}).destination.graph_kernel,
            "sum");
  finding.launch = 5;
  EXPECT_FALSE(stop_at_finding(scope, names, finding));
}

TEST_F(StopChoice, ABreakRequestLooksOnlyForwards) {
  fail_after(3, /*is_break_request=*/true);
  EXPECT_EQ(choice(), "launch 4 of A.B, check: the first launch after break_at_next_launch()");
  scope.refused = {4};
  EXPECT_EQ(choice(), "no kernel was launched after break_at_next_launch()");
}

TEST_F(StopChoice, ACrashStopsInTheLastLaunch) {
  scope.end.reset();
  EXPECT_EQ(choice(),
            "launch 4 of A.B, check: the last launch before the process ended, as none follows it");
}

TEST_F(StopChoice, ALaunchNumberMustExist) {
  EXPECT_EQ(choice({.launch = 1}), "launch 1 of A.B, fill: the one asked for");
  EXPECT_EQ(choice({.launch = 4}), "launch 4 of A.B, check: the one asked for");
  EXPECT_EQ(choice({.launch = 0}),
            "there is no launch 0: in its replay the case makes 4 launches, counted from 1");
  EXPECT_EQ(choice({.launch = 5}),
            "there is no launch 5: in its replay the case makes 4 launches, counted from 1");
}

TEST_F(StopChoice, AKernelIsMatchedByAnExtendedExpression) {
  EXPECT_EQ(launch({.kernel = "^(check|su+m)$"}), 2U);
  EXPECT_EQ(choice({.kernel = "x"}),
            "no kernel of this case matches x; it launches:\n  fill\n  sum\n  check");
  EXPECT_TRUE(choice({.kernel = "("}).starts_with("( is not a regular expression: "));
  scope.refused = {1};
  EXPECT_EQ(launch({.kernel = "fill"}), 3U);
}

TEST_F(StopChoice, ALaunchPastTheLimitIsKnownOnlyIfItIsAmongTheLast) {
  scope.last_launches = {{.number = 90, .name = 4}};
  EXPECT_EQ(kernel_of(scope, names, 90), "sum");
  EXPECT_EQ(kernel_of(scope, names, 50), "a kernel past GPUHARNESS_MAX_EVENTS");
}

}  // namespace
}  // namespace gpuharness::debugger
