#include <gtest/gtest.h>

#include "tool/frameworks/invocations.hpp"

namespace gpuharness::frameworks {
namespace {

using protocol::Invocation;

TEST(Invocation, AloneDropsWhatSelectsOrReports) {
  const Invocation original{.arguments = {"--gtest_filter=*", "-gtest_repeat=9", "--data", "x y",
                                          "--gtest_output=xml", "--gtest_shuffle"},
                            .environment = {{"GTEST_TOTAL_SHARDS", "2"}, {"OMP_NUM_THREADS", "3"}}};
  const Invocation single = alone(original, {.name = "A.B", .seed = 7});
  EXPECT_EQ(single.arguments,
            (os::Strings{"--data", "x y", "--gtest_filter=A.B", "--gtest_random_seed=7"}));
  EXPECT_EQ(single.environment, (os::Variables{{"OMP_NUM_THREADS", "3"}}));
}

}  // namespace
}  // namespace gpuharness::frameworks
