#include "debughooks/heartbeat.hpp"

#include <gtest/gtest.h>

namespace gpuharness::debughooks {
namespace {

int beats_in(Heartbeat& heartbeat, os::Seconds run) {
  int beats = 0;
  for (int steps = 0; steps * Heartbeat::step < run; ++steps) {
    if (heartbeat.is_due_after(Heartbeat::step)) ++beats;
  }
  return beats;
}

TEST(Heartbeat, ADebuggerThatKeepsStoppingIsLeftAlone) {
  Heartbeat heartbeat;
  for (int stop = 0; stop < 100; ++stop) {
    EXPECT_EQ(beats_in(heartbeat, os::Seconds(4)), 0);
    EXPECT_FALSE(heartbeat.is_due_after(os::Seconds(stop % 2 == 0 ? 0.2 : 20)));
  }
}

TEST(Heartbeat, ADebuggerThatDoesNotStopGetsABeatEveryFiveSeconds) {
  Heartbeat heartbeat;
  EXPECT_EQ(beats_in(heartbeat, os::Seconds(16)), 3);
}

}  // namespace
}  // namespace gpuharness::debughooks
