// A GoogleTest program with its own main, which knows nothing of gpuharness.
#include <gtest/gtest.h>

#include "tests/subjects/any_suite.hpp"

namespace {

using Forty = testing::TestWithParam<int>;

TEST_P(Forty, Case) { EXPECT_TRUE(run_numbered_case(GetParam())); }

INSTANTIATE_TEST_SUITE_P(All, Forty, testing::Range(1, 41), testing::PrintToStringParamName());

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
