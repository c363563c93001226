// Cases that log when they hold memory, and on which GPU, into the file SUBJECT_LOG.
#include <gtest/gtest.h>
#include <unistd.h>

#include <chrono>
#include <fstream>

#include "tests/subjects/device.hpp"
#include "tests/subjects/registration.hpp"

namespace {

void log_a_while() {
  const auto now = [] { return std::chrono::steady_clock::now().time_since_epoch().count(); };
  const auto start = now();
  usleep(1000 * subject::number("SUBJECT_HOLD_MS"));
  std::ofstream(subject::text("SUBJECT_LOG"), std::ios::app)
      << testing::UnitTest::GetInstance()->current_test_info()->name() << " " << start << " "
      << now() << " [" << subject::text("CUDA_VISIBLE_DEVICES") << "]\n";
}

TEST(Sharing, LargeA) { EXPECT_TRUE(device::hold(60, log_a_while)); }
TEST(Sharing, LargeB) { EXPECT_TRUE(device::hold(60, log_a_while)); }
TEST(Sharing, SmallA) { EXPECT_TRUE(device::hold(1, log_a_while)); }
TEST(Sharing, SmallB) {
  EXPECT_TRUE(device::hold(1 + subject::number("SUBJECT_GROWTH"), log_a_while));
}
TEST(Sharing, NoGpu) { log_a_while(); }

TEST(Sharing, BothGpus) {
  device::slow_on(0);
  device::slow_on(1);
  log_a_while();
}

}  // namespace
