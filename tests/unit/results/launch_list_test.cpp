#include "tool/report/launch_list.hpp"

#include <gmock/gmock.h>

#include "made_up_results.hpp"
#include "scope_builder.hpp"
#include "tool/results/json_model.hpp"
#include "tool/results/launch_places.hpp"

namespace gpuharness::report {
namespace {

class LaunchList : public testing::Test {
 protected:
  void add_launches(std::uint64_t first, std::uint64_t last) {
    for (auto number = first; number <= last; ++number) {
      builder_.add(journal::Launch{.number = number, .name = builder_.text("k")});
    }
  }

  std::vector<std::uint64_t> listed() const {
    std::vector<std::uint64_t> numbers;
    for (const auto& launch : analysis::last_launches(builder_.scope, builder_.names, 3)) {
      numbers.push_back(launch.number);
    }
    return numbers;
  }

  test::ScopeBuilder builder_;
};

TEST_F(LaunchList, EndsWithTheCaseIfNoAssertionFailed) {
  add_launches(1, 4);
  builder_.add(journal::Failure{.launches_before = 4, .is_break_request = 1});
  add_launches(5, 9);
  EXPECT_THAT(listed(), testing::ElementsAre(7, 8, 9));
}

TEST_F(LaunchList, EndsAtTheFirstFailureBeyondEveryLimit) {
  builder_.limits.events = 100;
  add_launches(1, 8000);
  builder_.add(journal::Failure{.launches_before = 8000});
  add_launches(8001, 25'000);
  builder_.add(journal::Failure{.launches_before = 25'000});
  EXPECT_THAT(listed(), testing::ElementsAre(7998, 7999, 8000));
}

TEST_F(LaunchList, DoesNotDependOnTheOrderInWhichThreadsAreRead) {
  add_launches(1, 18);
  add_launches(20, 60);
  builder_.add(journal::Failure{.launches_before = 60});
  builder_.add(journal::Failure{.launches_before = 20}, 2);
  add_launches(19, 19);
  EXPECT_THAT(listed(), testing::ElementsAre(18, 19, 20));
}

TEST_F(LaunchList, IsEmptyIfTheFailureCameFirst) {
  builder_.add(journal::Failure{});
  add_launches(1, 5);
  EXPECT_THAT(listed(), testing::IsEmpty());
}

TEST_F(LaunchList, TakesADeclaredClusterFromTheDeviceRecord) {
  const journal::TextId name = builder_.text("k");
  builder_.add(journal::Launch{.number = 1, .name = name, .correlation = 9});
  builder_.add(journal::DeviceWork{.name = name, .correlation = 9, .cluster = {4, 1, 1}});
  EXPECT_THAT(analysis::last_launches(builder_.scope, builder_.names, 1).at(0).cluster,
              testing::ElementsAre(4, 1, 1));
}

TEST_F(LaunchList, ShowsClusterAndHostLinesAfterBeingStored) {
  results::Result result = test::passing_result();
  result.last_launches = {
      {.number = 2, .kernel = "k", .grid = {8, 1, 1}, .block = {32, 1, 1}, .cluster = {2, 2, 1}}};
  results::place_launch(result.last_launches[0],
                        {{"/t", 1, "thrust::fill()", "/usr/local/cuda/include/thrust/fill.h", 3},
                         {"/t", 2, "prepare()", "/src/stats.cu", 12},
                         {"/t", 3, "A_B_Test::TestBody()", "/src/stats_test.cpp", 40}},
                        "../src/stats_test.cpp");
  result = results::result_from_json(results::Json::parse(results::to_json(result)));
  EXPECT_EQ(launch_lines(result, result.kernel_labels()),
            "  launch 2: k <<<8, 32>>> in clusters of (2,2,1), at stats.cu:12, called from "
            "stats_test.cpp:40\n");
}

/// The stacks are as addr2line gives them for optimised code. Frames of one call share an offset.
TEST_F(LaunchList, PassesOverTheHostFunctionThatHasTheKernelsLine) {
  const auto line_in = [](const os::Stack& stack) {
    analysis::LaunchNote launch;
    results::place_launch(launch, stack, "");
    return launch.line;
  };
  const std::string stubs = "/tmp/tmpxft_1_a.cudafe1.stub.c";
  const os::Frame stub{"/t", 1, "__device_stub__Z12scale_kernelPi(int*)", stubs, 1};
  const os::Frame caller{"/t", 3, "scale(int*)", "a.cu", 30};
  EXPECT_EQ(line_in({stub, {"/t", 2, "scale_kernel(int*)", "a.cu", 10}, caller}), 30U);
  // The host function has jumped to the stub, and so has no frame.
  EXPECT_EQ(line_in({stub, caller}), 30U);
  // It was inlined, and has got its caller's name.
  EXPECT_EQ(line_in({stub, {"/t", 3, "scale(int*)", "a.cu", 10}, caller}), 30U);
  // A template's wrapper was inlined, and has got the kernel's name.
  EXPECT_EQ(line_in({{"/t", 1, "__device_stub__Z1kIiEvv()", stubs, 1},
                     {"/t", 2, "void k<int>()", stubs, 2},
                     {"/t", 2, "k<int>", "a.cu", 10},
                     caller}),
            30U);
}

TEST_F(LaunchList, GivesNoLineIfTheCallerHasNone) {
  analysis::LaunchNote launch;
  results::place_launch(launch, {{"/t", 2, "prepare()"}, {"/t", 3, "main", "/src/main.cpp", 4}},
                        "");
  EXPECT_EQ(launch.line, 0U);
}

}  // namespace
}  // namespace gpuharness::report
