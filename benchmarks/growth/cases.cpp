// CASES says how many cases there are. TROUBLE makes each of them crash, or its tear-down fail.
#include <gtest/gtest.h>

#include <cstdlib>
#include <string>

namespace {

std::string variable(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

class Empty : public testing::TestWithParam<int> {
 public:
  static void TearDownTestSuite() { EXPECT_NE(variable("TROUBLE", ""), "tear-down"); }
};

TEST_P(Empty, Case) {
  if (variable("TROUBLE", "") == "crash") std::abort();
}

INSTANTIATE_TEST_SUITE_P(Many, Empty, testing::Range(0, std::stoi(variable("CASES", "10000"))));

}  // namespace
