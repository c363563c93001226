#include <gmock/gmock.h>

#include "harness/intercept/allocation_tracker.hpp"
#include "harness/intercept/array_size.hpp"
#include "support.hpp"

namespace gpuharness::intercept {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(PhysicalMemory, LivesUntilItsHandleAndAllMappingsAreGone) {
  PhysicalMemory memory;
  const auto id = memory.create(7);
  EXPECT_TRUE(PhysicalMemory::is_id(id));
  memory.map(0x1000, 7);
  memory.map(0x2000, 7);
  memory.retain(7);
  EXPECT_THAT(memory.release(7), IsEmpty());
  EXPECT_THAT(memory.release(7), IsEmpty());
  EXPECT_THAT(memory.unmap(0x1000, 0x1000), IsEmpty());
  EXPECT_THAT(memory.unmap(0x2000, 0x1000), ElementsAre(id));
}

TEST(PhysicalMemory, OneUnmapFreesAdjacentAllocationsWhoseHandleWasReused) {
  PhysicalMemory memory;
  PhysicalMemory::Ids ids;
  for (const std::uint64_t address : {0x1000, 0x2000}) {
    ids.push_back(memory.create(7));
    memory.map(address, 7);
    memory.release(7);
  }
  const auto unmapped = memory.create(7);
  EXPECT_EQ(memory.unmap(0x1000, 0x2000), ids);
  EXPECT_THAT(memory.release(7), ElementsAre(unmapped));
}

TEST(PhysicalMemory, IgnoresImportedHandles) {
  PhysicalMemory memory;
  memory.map(0x1000, 9);
  EXPECT_THAT(memory.release(9), IsEmpty());
  EXPECT_THAT(memory.unmap(0x1000, 0x1000), IsEmpty());
}

TEST(GraphMemory, KnowsWhatALaunchLeavesAllocated) {
  GraphMemory graphs;
  auto* graph = reinterpret_cast<CUgraphExec>(&graphs);
  graphs.instantiated(graph, {{0x1000, 64}, {0x2000, 64}, {0x1000, 0}});
  EXPECT_FALSE(graphs.freed(0x2000)) << "nothing is allocated before the launch";
  EXPECT_EQ(graphs.launched(graph).size(), 3U);
  EXPECT_FALSE(graphs.freed(0x1000));
  EXPECT_TRUE(graphs.freed(0x2000));
  graphs.instantiated(graph, {});
  EXPECT_FALSE(graphs.has_nodes(graph));
}

std::uint64_t bytes_of_array(const CUDA_ARRAY3D_DESCRIPTOR& array, unsigned levels = 1) {
  return array_bytes(array, levels);
}

TEST(ArrayBytes, CountsElementsLevelsAndLayers) {
  EXPECT_EQ(bytes_of_array({16, 16, 0, CU_AD_FORMAT_BC1_UNORM, 4}), 128U);
  EXPECT_EQ(bytes_of_array({16, 16, 0, CU_AD_FORMAT_SNORM_INT16X2, 2}), 1024U);
  EXPECT_EQ(bytes_of_array({1000, 500, 0, CU_AD_FORMAT_FLOAT, 1}), 2'000'000U);
  EXPECT_EQ(bytes_of_array({10, 0, 0, CU_AD_FORMAT_HALF, 2}), 40U);
  EXPECT_EQ(bytes_of_array({4, 4, 4, CU_AD_FORMAT_UNSIGNED_INT8, 1}, 99), 64U + 8 + 1);
  EXPECT_EQ(bytes_of_array({4, 4, 6, CU_AD_FORMAT_UNSIGNED_INT8, 1, CUDA_ARRAY3D_LAYERED}, 2),
            6U * (16 + 4));
  EXPECT_EQ(bytes_of_array({4, 4, 4, CU_AD_FORMAT_FLOAT, 1, CUDA_ARRAY3D_SPARSE}), 0U);
}

TEST(AllocationTracker, RecordsAHandleButOffersItToNoSnapshot) {
  const testing_support::RecordingProcess process;
  auto& tracker = process.state.chain.add<AllocationTracker>(process.state);
  CUdeviceptr handle = 0x1000;
  process.state.chain.allocate({.address = &handle, .bytes = 100, .is_addressable = false},
                               testing_support::succeeds);
  EXPECT_THAT(tracker.live(), IsEmpty());
  EXPECT_EQ(process.read().scopes.at(0).memory.live().at(handle).bytes, 100U);
}

}  // namespace
}  // namespace gpuharness::intercept
