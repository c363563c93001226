#include <gmock/gmock.h>

#include "harness/intercept/allocation_tracker.hpp"
#include "harness/intercept/entry_points.hpp"
#include "harness/intercept/launch_recorder.hpp"
#include "harness/intercept/memory_footprint.hpp"
#include "tests/unit/process/support.hpp"

namespace gpuharness::intercept {
namespace {

using testing_support::RecordingProcess;
using testing_support::succeeds;

struct Logging : Interceptor {
  Logging(std::string name, std::string& log)
      : Interceptor(launch_calls), name(std::move(name)), log(log) {}

  CUresult launch(const LaunchCall& call, Next next) override {
    log += name + std::to_string(call.number) + "(";
    const CUresult result = next();
    log += ")";
    return result;
  }
  std::string name;
  std::string& log;
};

struct ReplacesAllocations : Interceptor {
  ReplacesAllocations() : Interceptor(memory_calls) {}
  CUresult allocate(const AllocationCall& call, Next /*next*/) override {
    *call.address = 0x7000;
    return CUDA_SUCCESS;
  }
};

TEST(Chain, LeadsACallThroughItsLinksInOrder) {
  ProcessState process;
  std::string log;
  process.chain.add<Logging>("a", log);
  process.chain.add<Logging>("b", log);
  const auto driver = [&] { return log += "driver", CUDA_ERROR_INVALID_VALUE; };
  EXPECT_EQ(process.chain.launch({}, driver), CUDA_ERROR_INVALID_VALUE);
  process.chain.launch({.is_graph = true}, driver);
  EXPECT_EQ(log, "a1(b1(driver))a2(b2(driver))");
  EXPECT_EQ(process.chain.groups(), launch_calls);
}

TEST(Chain, ALinkMayReplaceTheCall) {
  ProcessState process;
  auto& tracker = process.chain.add<AllocationTracker>(process);
  process.chain.add<ReplacesAllocations>();
  CUdeviceptr address = 0;
  EXPECT_EQ(process.chain.allocate({&address, 16}, [] { return CUDA_ERROR_OUT_OF_MEMORY; }),
            CUDA_SUCCESS);
  EXPECT_EQ(tracker.live().at(0x7000).bytes, 16U);
}

TEST(Chain, IsBypassedByInternalCallsAndInAForkedChild) {
  ProcessState process;
  std::string log;
  process.chain.add<Logging>("a", log);
  const auto driver = [&] { return log += "driver ", CUDA_SUCCESS; };
  {
    const InternalCalls internal;
    process.chain.launch({}, driver);
  }
  process.chain.stop();
  process.chain.launch({}, driver);
  EXPECT_EQ(log, "driver driver ");
  EXPECT_EQ(process.launches.count(), 0U);
}

TEST(LaunchNumbering, CountsOnceWhatBothTheChainAndCuptiSee) {
  ProcessState process;
  std::vector<std::uint64_t> seen_by_cupti;
  const auto cupti = [&] {
    return seen_by_cupti.push_back(process.launches.claim()), CUDA_SUCCESS;
  };
  process.chain.launch({}, cupti);
  cupti();
  process.chain.launch({}, succeeds);
  process.chain.launch({}, cupti);
  process.launches.restart();
  cupti();
  EXPECT_THAT(seen_by_cupti, testing::ElementsAre(1, 2, 4, 1));
}

TEST(EntryPoints, AreKnownByNameWhateverTheirSuffixes) {
  const std::map<std::string, Role> expected{
      {"cuLaunchKernel", Role::launch_kernel},
      {"cuLaunchCooperativeKernel_ptsz", Role::launch_kernel},
      {"cuLaunchKernelEx_ptsz", Role::launch_with_config},
      {"cuLaunchCooperativeKernelMultiDevice", Role::other},
      {"cuGraphLaunch", Role::launch_graph},
      {"cuStreamBeginCapture_v2_ptsz", Role::begin_capture},
      {"cuStreamBeginCaptureToSomethingNew", Role::begin_capture},
      {"cuMemAlloc_v2", Role::allocate},
      {"cuMemAllocHost_v2", Role::allocate},
      {"cuMemCreate", Role::allocate_physical},
      {"cuGreenCtxDestroy", Role::destroy_green_context},
      {"cuMemBatchDecompressAsync_ptsz", Role::decompress},
      {"cuMemsetD32Async", Role::memset},
      {"cuGetProcAddress_v2", Role::noise},
      {"cuCtxSynchronize", Role::wait},
      {"cuStreamQuery", Role::other},
      {"", Role::other}};
  for (const auto& [name, role] : expected) EXPECT_EQ(role_of(name), role) << name;
}

TEST(LaunchRecorder, RecordsLaunchesAndRefusals) {
  const RecordingProcess process;
  Chain& chain = process.state.chain;
  chain.add<LaunchRecorder>(process.state);
  chain.launch({.grid = {4, 2, 1}, .block = {64, 1, 1}, .shared_bytes = 128}, succeeds);
  chain.launch({}, [] { return CUDA_ERROR_INVALID_VALUE; });
  chain.launch({.is_graph = true}, succeeds);
  const journal::Scope scope = process.read().scopes.at(0);
  ASSERT_EQ(scope.launches.size(), 3U);
  EXPECT_EQ(scope.launches[0].grid, (journal::Dim3{4, 2, 1}));
  EXPECT_EQ(scope.launches[0].shared_bytes, 128U);
  EXPECT_EQ(scope.refused, std::set<std::uint64_t>{2});
  EXPECT_EQ(scope.tally.graph_launches, 1U);
}

TEST(AllocationTracker, KnowsWhatIsLive) {
  const RecordingProcess process;
  Chain& chain = process.state.chain;
  auto& tracker = chain.add<AllocationTracker>(process.state);
  for (CUdeviceptr address : {0x3000, 0x1000, 0x2000}) chain.allocate({&address, 100}, succeeds);
  CUdeviceptr refused = 0x9000;
  chain.allocate({&refused, 100}, [] { return CUDA_ERROR_OUT_OF_MEMORY; });
  chain.allocate({.bytes = 1 << 21}, succeeds);
  chain.release({0x1000}, succeeds);
  const auto live = tracker.live();
  ASSERT_EQ(live.size(), 2U);
  EXPECT_EQ(std::pair(live.at(0x3000).ordinal, live.at(0x2000).ordinal), std::pair(1UL, 3UL));
  EXPECT_EQ(process.read().scopes.at(0).memory.peak_device_bytes(), 300U);
}

TEST(MemoryFootprint, CountsThePeakWithRefusedRequestsAndWithoutPinnedMemory) {
  const Driver driver([](const char* symbol) -> void* {
    const auto memory_info = +[](std::size_t* free, std::size_t* total) {
      *total = 10'000;
      *free = 10'000 - 650;
      return CUDA_SUCCESS;
    };
    return std::string(symbol) == "cuMemGetInfo_v2" ? reinterpret_cast<void*>(memory_info)
                                                    : nullptr;
  });
  ProcessState process;
  auto& footprint = process.chain.add<MemoryFootprint>(driver, process.bounded_calls, true);
  EXPECT_EQ(footprint.so_far().devices, MemoryFootprint::Devices::none);

  CUdeviceptr address = 0x1000;
  process.chain.allocate({&address, 150}, succeeds);
  process.chain.release({address}, succeeds);
  process.chain.allocate({&address, 100}, succeeds);
  process.chain.allocate({&address, 100}, succeeds);  // A reset has freed the one before.
  process.chain.allocate({&address, 5000, journal::MemoryKind::pinned}, succeeds);
  EXPECT_EQ(footprint.so_far().allocated_bytes, 150U);
  EXPECT_EQ(footprint.so_far().overhead_bytes, 500U);
  EXPECT_EQ(footprint.so_far().devices, MemoryFootprint::Devices::first);

  process.chain.allocate({&address, 900}, [] { return CUDA_ERROR_OUT_OF_MEMORY; });
  EXPECT_EQ(footprint.so_far().allocated_bytes, 1000U);
}

TEST(Faults, OnlyTheFirstIsRecorded) {
  const RecordingProcess process;
  Faults& faults = process.state.faults;
  EXPECT_FALSE(faults.check(CUDA_ERROR_INVALID_VALUE) || faults.check(CUDA_SUCCESS) ||
               faults.seen());
  EXPECT_TRUE(faults.check(CUDA_ERROR_MISALIGNED_ADDRESS, 7));
  EXPECT_TRUE(faults.check(CUDA_ERROR_ILLEGAL_ADDRESS, 8));
  EXPECT_EQ(process.read().scopes.at(0).fault.value().launch, 7U);
}

}  // namespace
}  // namespace gpuharness::intercept
