// An assertion on how the library uses the GPU.
#include <gpuharness/matchers.hpp>
#include <samplestats.hpp>

namespace {

using namespace gpuharness;

TEST(GpuUse, RescaleIsOneLaunchAndNeverBlocks) {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess || count == 0) GTEST_SKIP() << "no CUDA GPU";
  samplestats::Samples samples(std::vector<float>(1000, 1));
  EXPECT_THAT(capture([&] { rescale(samples, 1, 2); }),
              AllOf(Launches("shift_and_scale", 1), NoSync(), NoCopy()));
}

}  // namespace
