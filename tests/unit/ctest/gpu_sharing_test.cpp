#include "tool/ctest/gpu_sharing.hpp"

#include <gtest/gtest.h>

namespace gpuharness::ctest {
namespace {

using protocol::MemoryNeed;

GpuPool one_gpu() { return {.ids = {"0"}, .slots = 9500}; }
GpuPool two_gpus() { return {.ids = {"0", "2"}, .slots = 9500, .visible = "5,4,3"}; }

std::string groups_for(std::uint64_t allocated_mib, std::uint64_t overhead_mib) {
  const MemoryNeed need{"run", MemoryNeed::first_device, allocated_mib, overhead_mib};
  return claim_for(need, one_gpu()).resource_groups;
}

TEST(GpuPool, OffersMostOfEachGpusMemory) {
  const GpuPool pool = parse_gpu_pool("a warning\n0 10000\n2 10000\n");
  EXPECT_EQ(pool.ids, (os::Strings{"0", "2"}));
  EXPECT_EQ(pool.slots, 9500U);
  EXPECT_TRUE(parse_gpu_pool("no CUDA driver").ids.empty());
}

TEST(GpuPool, IsWrittenAsAResourceFile) {
  EXPECT_EQ(resource_file_text(two_gpus()),
            R"({"local":[{"gpus":[{"id":"0","slots":9500},{"id":"2","slots":9500}]}],)"
            R"("version":{"major":1,"minor":0}})"
            "\n");
}

TEST(Claim, IsTheNeedAndATenthMore) { EXPECT_EQ(groups_for(700, 300), "gpus:1100"); }

TEST(Claim, AssumesAnOverheadThatWasNotMeasured) { EXPECT_EQ(groups_for(976, 0), "gpus:2200"); }

TEST(Claim, NeverExceedsAGpu) {
  EXPECT_EQ(groups_for(8136, 500), "gpus:9499");
  EXPECT_EQ(groups_for(8138, 500), "gpus:9500");
  EXPECT_EQ(groups_for(UINT64_MAX, 500), "gpus:9500");
}

TEST(Claim, IsEveryGpuForAnUnmeasuredTestOrOneThatUsesSeveral) {
  const Claim everything{"2,gpus:9500", "GPUHARNESS_INTERNAL_ALONE=1"};
  EXPECT_EQ(claim_for(std::nullopt, two_gpus()), everything);
  EXPECT_EQ(claim_for(MemoryNeed{"run", MemoryNeed::several_devices}, two_gpus()), everything);
}

TEST(Claim, IsNothingForATestThatUsesNoGpu) {
  EXPECT_EQ(claim_for(MemoryNeed{"run", MemoryNeed::no_device}, two_gpus()), Claim{});
}

TEST(Claim, SelectsAGpuOnlyWhereThereIsAChoice) {
  const MemoryNeed need{"run", MemoryNeed::first_device, 1, 1};
  EXPECT_EQ(claim_for(need, one_gpu()).environment, "");
  EXPECT_EQ(claim_for(need, two_gpus()).environment, "GPUHARNESS_INTERNAL_GPUS=:5,4,3");
}

TEST(Claim, InASerialRunOnlySaysThatTheTestIsAlone) {
  EXPECT_EQ(claim_for(std::nullopt, {}), (Claim{"", "GPUHARNESS_INTERNAL_ALONE=1"}));
}

}  // namespace
}  // namespace gpuharness::ctest
