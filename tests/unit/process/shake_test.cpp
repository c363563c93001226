#include <gmock/gmock.h>

#include "harness/shake/cold_cache.hpp"
#include "harness/shake/memory/memory_poison.hpp"
#include "harness/shake/streams/stream_delays.hpp"
#include "harness/shake/streams/transfer_timing.hpp"
#include "tests/unit/process/support.hpp"

namespace gpuharness::shake {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing_support::stream;
using testing_support::succeeds;

constexpr std::uint64_t now = 1'000'000'000;
constexpr std::uint64_t shortest = DelaySchedule::shortest_delay_ns;

TEST(DelaySchedule, HoldsTheProducerBackAndLetsTheConsumerRunAhead) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    DelaySchedule schedule;
    schedule.reseed(seed);
    const auto until = schedule.hold_until(stream(1), false, now);
    ASSERT_GE(until, now + shortest);
    ASSERT_LT(until, now + 2 * shortest);
    ASSERT_EQ(schedule.hold_until(stream(1), false, now + 10), 0U);
    ASSERT_EQ(schedule.hold_until(stream(2), false, now + 20), 0U);
    ASSERT_EQ(schedule.hold_until(stream(2), false, now + 30), 0U);
    ASSERT_GT(schedule.hold_until(stream(2), false, until), until);
  }
}

/// In how many of 1,000 seeds the last stream of `order` is held back. All work comes at once.
int seeds_that_delay_the_last(const std::vector<int>& order, bool first_is_memset) {
  int delayed = 0;
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    DelaySchedule schedule;
    schedule.reseed(seed);
    const auto first = schedule.hold_until(stream(order[0]), first_is_memset, now);
    std::uint64_t until = 0;
    for (std::size_t i = 1; i < order.size(); ++i)
      until = schedule.hold_until(stream(order[i]), false, now);
    EXPECT_TRUE(until == 0 || until >= first + shortest);
    delayed += until != 0 ? 1 : 0;
  }
  return delayed;
}

TEST(DelaySchedule, SometimesLetsALaterStreamLag) {
  EXPECT_EQ(seeds_that_delay_the_last({1, 2}, false), 0);
  EXPECT_NEAR(seeds_that_delay_the_last({1, 2}, true), 500, 60);
  EXPECT_NEAR(seeds_that_delay_the_last({1, 2, 3}, false), 300, 60);
}

TEST(DelaySchedule, DelaysGrowRareInALongCase) {
  DelaySchedule schedule;
  schedule.reseed(1);
  std::uint64_t delays = 0;
  for (std::uint64_t i = 1; i <= 100'000; ++i) {
    delays += schedule.hold_until(stream(1), false, i * now) != 0 ? 1 : 0;
    if (i == DelaySchedule::certain_delays) {
      ASSERT_EQ(delays, i);
    }
  }
  EXPECT_GT(delays, DelaySchedule::certain_delays + 30);
  EXPECT_LT(delays, 150U);
}

TEST(DelaySchedule, DelaysThatEndedEarlyDoNotUseUpTheCertainOnes) {
  DelaySchedule schedule;
  schedule.reseed(1);
  for (std::uint64_t i = 0; i < DelaySchedule::free_delays; ++i) {
    ASSERT_NE(schedule.hold_until(stream(1), false, now), 0U);
    schedule.note_early_end();
  }
}

TEST(TransferTiming, OnlyCallsThatCanReturnBeforeTheirWorkAreWorthDelaying) {
  const intercept::TransferCall async{.to = 1, .bytes = 64};
  const intercept::TransferCall blocking{.is_blocking = true, .to = 1, .bytes = 64};
  const intercept::TransferCall large{.to = 1, .bytes = 2 << 20};
  EXPECT_EQ(timing_of(async, Place::device, Place::pageable), Timing::returns_early);
  EXPECT_EQ(timing_of(async, Place::pinned, Place::device), Timing::returns_early);
  EXPECT_EQ(timing_of(async, Place::managed, Place::managed), Timing::may_block);
  EXPECT_EQ(timing_of(blocking, Place::device, Place::device), Timing::returns_early);
  EXPECT_EQ(timing_of(blocking, Place::device, Place::pageable), Timing::waits_then_stages);
  EXPECT_EQ(timing_of(async, Place::pageable, Place::device), Timing::blocks_host);
  EXPECT_EQ(timing_of(async, Place::pinned, Place::pinned), Timing::blocks_host);
  EXPECT_EQ(timing_of(large, Place::device, Place::pageable), Timing::blocks_host);
  EXPECT_EQ(timing_of(blocking, Place::device, Place::pinned), Timing::blocks_host);
}

TEST(DelaySchedule, RepeatsWithItsSeed) {
  DelaySchedule schedule;
  const auto delays_with = [&](std::uint64_t seed) {
    schedule.reseed(seed);
    std::vector<std::uint64_t> delays(50);
    for (std::size_t i = 0; i < delays.size(); ++i)
      delays[i] = schedule.hold_until(stream(1 + i % 3), false, now + i * 1'000'000);
    return delays;
  };
  EXPECT_EQ(delays_with(5), delays_with(5));
  EXPECT_NE(delays_with(5), delays_with(6));
}

/// A driver that only logs the calls which shaking makes.
class Shaking : public testing::Test {
 protected:
  Shaking() { log.clear(); }

  static std::string name_of(CUstream handle) {
    return "stream " + std::to_string(reinterpret_cast<std::uintptr_t>(handle) >> 8);
  }
  static CUresult add(const std::string& entry) {
    EXPECT_TRUE(intercept::InternalCalls::active()) << entry << " would appear in the trace";
    log.push_back(entry);
    return CUDA_SUCCESS;
  }

  static void* find(const char* symbol) {
    const auto address = [](auto function) { return reinterpret_cast<void*>(+function); };
    const std::map<std::string, void*> functions{
        {"cuLaunchHostFunc",
         address([](CUstream on, void (*)(void*), void*) { return add("sleep " + name_of(on)); })},
        {"cuMemsetD8Async",
         address([](CUdeviceptr, std::uint8_t value, std::size_t bytes, CUstream on) {
           return add(std::to_string(bytes) + " x " + std::to_string(value) + " " + name_of(on));
         })},
        {"cuMemsetD32Async", address([](CUdeviceptr, unsigned, std::size_t words, CUstream on) {
           return add(std::to_string(words) + " words " + name_of(on));
         })},
        {"cuStreamCreate",
         address([](CUstream* made, unsigned) { return *made = stream(9), CUDA_SUCCESS; })},
        {"cuStreamSynchronize", address([](CUstream on) { return add("wait " + name_of(on)); })},
        {"cuCtxGetId",
         address([](CUcontext, unsigned long long* id) { return *id = 1, CUDA_SUCCESS; })},
        {"cuDeviceGetAttribute", address([](int* value, CUdevice_attribute, CUdevice) {
           return *value = 1000, CUDA_SUCCESS;
         })},
        {"cuMemAlloc_v2", address([](CUdeviceptr* made, std::size_t bytes) {
           return *made = 0x1000, add("allocate " + std::to_string(bytes));
         })}};
    return functions.contains(symbol) ? functions.at(symbol) : nullptr;
  }

  os::Strings calls_after(intercept::AllocationCall call, CUresult result = CUDA_SUCCESS) {
    CUdeviceptr address = 0x1000;
    call.address = &address;
    EXPECT_EQ(process.chain.allocate(call, [&] { return result; }), result);
    return std::exchange(log, {});
  }

  static inline os::Strings log;
  const intercept::Driver driver{find};
  intercept::ProcessState process;
  Shaker& shaker = process.chain.add<Shaker>(process, driver, settings::Settings{.seed = 1});
};

TEST_F(Shaking, QueuesTheDelayBeforeTheWork) {
  process.chain.add<StreamDelays>(shaker);
  const auto work = [] { return log.emplace_back("work"), CUDA_SUCCESS; };
  process.chain.begin_case("A.B", false);
  process.chain.launch({.stream = stream(1)}, work);
  process.chain.begin_case("A.C", false);
  process.chain.transfer({.stream = stream(2)}, work);
  EXPECT_THAT(log, ElementsAre("sleep stream 1", "work", "sleep stream 2", "work"));
}

TEST_F(Shaking, PoisonsNewDeviceMemoryWithoutWaitingForTheProgramsStreams) {
  using journal::MemoryKind;
  constexpr auto largest = MemoryPoison::largest_managed_fill;
  process.chain.add<MemoryPoison>(shaker);
  EXPECT_THAT(calls_after({.bytes = 64}), ElementsAre("64 x 255 stream 9", "wait stream 9"));
  EXPECT_THAT(calls_after({.bytes = 64, .stream = stream(3)}), ElementsAre("64 x 255 stream 3"));
  EXPECT_THAT(calls_after({.bytes = largest, .kind = MemoryKind::managed}), testing::SizeIs(2));
  EXPECT_THAT(calls_after({.bytes = largest + 1, .kind = MemoryKind::managed}), IsEmpty());
  EXPECT_THAT(calls_after({.bytes = 64, .kind = MemoryKind::pinned}), IsEmpty());
  EXPECT_THAT(calls_after({.bytes = 0}), IsEmpty());
  EXPECT_THAT(calls_after({.bytes = 64}, CUDA_ERROR_OUT_OF_MEMORY), IsEmpty());
}

TEST_F(Shaking, EvictsTheCacheWithOneBufferOfTwiceItsSize) {
  process.chain.add<ColdCache>(driver, process.journal);
  process.chain.launch({.stream = stream(1)}, succeeds);
  process.chain.launch({.stream = stream(2)}, succeeds);
  EXPECT_THAT(log, ElementsAre("allocate 2000", "500 words stream 1", "500 words stream 2"));
}

}  // namespace
}  // namespace gpuharness::shake
