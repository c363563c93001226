// The suites Good and Matchers pass. The other suites go wrong or draw a finding on purpose.
#include <gtest/gtest.h>

#include <cstdlib>
#include <gpuharness/capture.hpp>
#include <gpuharness/gpuharness.hpp>
#include <gpuharness/matchers.hpp>
#include <sstream>

#include "gpu.hpp"
#include "tests/release/standin_kernels.hpp"

namespace {

using gpuharness::Direction;
using testing::HasSubstr;
using testing::Not;

void scale_twice_and_wait() {
  gpu::scale(11);
  gpu::scale(12);
  EXPECT_TRUE(gpu::wait());
}

TEST(Good, Launches) {
  RecordProperty("own", "kept");
  scale_twice_and_wait();
}

TEST(Good, Breaks) {
  gpu::scale(21);
  gpuharness::break_at_next_launch();
  gpu::scale(22);
  gpu::scale(23);
  EXPECT_TRUE(gpu::wait());
}

TEST(Matchers, Captured) {
  const gpuharness::v1::Captured captured = gpuharness::capture(scale_twice_and_wait);
  EXPECT_EQ(captured.problem(), nullptr);
  EXPECT_EQ(captured.peak_bytes(), 0U);
  ASSERT_EQ(captured.end() - captured.begin(), 3);
  EXPECT_STREQ(captured.begin()->name, "scale(int)");
  EXPECT_EQ(captured.begin()->bytes, 0U);
  EXPECT_EQ(captured.begin()->stream, 7U);
  std::ostringstream text;
  text << captured;
  EXPECT_THAT(text.str(), HasSubstr("3 GPU operations"));
  EXPECT_EQ(testing::PrintToString(captured), text.str());
}

// The stand-in driver reports no copies and no allocations, so their matchers see zero of each.
TEST(Matchers, AcceptAndRefuse) {
  using namespace gpuharness;
  const Captured captured = capture(scale_twice_and_wait);
  const Count twice = testing::Exactly(2);
  for (const CaptureMatcher& matcher :
       {Launches("scale"), Launches("scale", 2), Launches("scale", testing::AtMost(2)), Launches(2),
        Launches(twice), Launches(testing::Between(1, 3)), Syncs(1), Syncs(testing::AnyNumber()),
        NoCopy(), Copies(Direction::host_to_device, 0), CopiedBytes(Direction::any, 0),
        NoAllocation(), Allocations(0), PeakMemory(testing::Le(8U)), OnlyOnStream(nullptr),
        Count(3).of("does anything", [](const auto&) { return true; })}) {
    EXPECT_THAT(captured, matcher);
  }
  for (const CaptureMatcher& matcher :
       {Launches("other"), Launches(3), Launches("scale", testing::AtLeast(3)), NoSync(), Syncs(2),
        Copies(Direction::device_to_host), CopiedBytes(Direction::device_to_device, 4),
        Allocations(1), PeakMemory(8)}) {
    EXPECT_THAT(captured, Not(matcher));
  }
}

TEST(Matchers, NameTheCallsThatTheyRefuse) {
  testing::StringMatchResultListener why;
  EXPECT_FALSE(
      gpuharness::NoSync().MatchAndExplain(gpuharness::capture(scale_twice_and_wait), &why));
  EXPECT_THAT(why.str(), HasSubstr("cuCtxSynchronize"));
  EXPECT_THAT(why.str(), HasSubstr("gpu.hpp:"));
}

TEST(Bad, Fails) {
  gpu::scale(31);
  ADD_FAILURE() << "on purpose";
  gpu::scale(32);
  gpu::wait();
}

TEST(Bad, Faults) {
  gpu::scale(41);
  gpu::wait();
  gpu::launch(standin_kernels::faulting());
}

TEST(Bad, Crashes) {
  scale_twice_and_wait();
  std::abort();
}

TEST(Stuck, Hangs) {
  gpu::launch(standin_kernels::endless());
  gpu::wait();
}

TEST(Wasteful, WaitsInALoop) {
  for (int i = 0; i < 20; ++i) {
    gpu::scale(i);
    EXPECT_TRUE(gpu::wait());
  }
}

class Later : public testing::Test {
 protected:
  static void SetUpTestSuite() { scale_twice_and_wait(); }
};
TEST_F(Later, Passes) { scale_twice_and_wait(); }
TEST_F(Later, Skips) { GTEST_SKIP(); }

}  // namespace
