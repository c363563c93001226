// Assertions on a region, on a real GPU and on the stand-in. Some fail on purpose.
#include <gpuharness/matchers.hpp>

#include "tests/subjects/device.hpp"

namespace {

using namespace gpuharness;

TEST(Region, SeesOnlyItsOwn) {
  for (int round = 0; round < 2; ++round) {
    device::slow();
    const Captured outer = capture([] {
      device::mark(1);
      EXPECT_THAT(capture([] { device::mark(2); }), Launches(1));
    });
    EXPECT_THAT(outer, AllOf(Launches("mark", 2), Launches("slow", 0), NoSync()));
  }
}

TEST(Region, Negated) {
  EXPECT_THAT(capture([] { device::wait(); }), testing::Not(NoSync()));
}

TEST(Region, FailsThenLaunches) {
  EXPECT_THAT(capture([] { device::mark(91); }), Launches(0));
  device::mark(92);
}

}  // namespace
