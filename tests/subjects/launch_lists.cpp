// Cases on the stand-in driver that fail between launches.
#include <gtest/gtest.h>

#include <cstdlib>

#include "tests/subjects/device.hpp"
#include "tests/subjects/registration.hpp"

TEST(LaunchLists, FailsMidway) {
  const int before = subject::number("SUBJECT_BEFORE");
  for (int i = 0; i < before / 2; ++i) {
    device::mark(i);  // the odd launches
    device::mark(i);  // the even launches
  }
  ADD_FAILURE() << "on purpose";
  for (int i = before; i < subject::number("SUBJECT_LAUNCHES"); ++i) device::slow();
  ADD_FAILURE() << "again";
  device::wait();
}

TEST(LaunchLists, FailsAtItsEnd) {
  device::mark(1);  // before the failure
  ADD_FAILURE() << "on purpose";
}

TEST(LaunchLists, Crashes) {
  device::mark(1);  // before the crash
  std::abort();
}

TEST(LaunchLists, Passes) {
  device::mark(1);
  EXPECT_TRUE(device::wait());
}
