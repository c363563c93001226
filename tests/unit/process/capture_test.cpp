#include <gtest/gtest.h>

#include "harness/capture/activity_records.hpp"

namespace gpuharness::capture {
namespace {

TEST(Attribution, GivesLateWorkToTheScopeOfItsCall) {
  Attribution attribution;
  attribution.begin_scope(1);
  attribution.saw_call(10);
  attribution.saw_call(9);  // Another thread's callback may come late.
  attribution.begin_scope(2);
  attribution.saw_call(11);
  EXPECT_EQ(attribution.scope_of(10), 1U);
  EXPECT_EQ(attribution.scope_of(11), 2U);
  EXPECT_EQ(attribution.scope_of(0), 2U);
  for (journal::ScopeId scope = 3; scope < 20; ++scope) attribution.begin_scope(scope);
  EXPECT_EQ(attribution.scope_of(10), 0U);
}

TEST(Attribution, SurvivesTheWrapAroundOfCorrelationIds) {
  Attribution attribution;
  for (const std::uint32_t id : {0x7000'0000U, 0xe000'0000U}) attribution.saw_call(id);
  attribution.begin_scope(1);
  attribution.saw_call(0xffff'fffe);
  attribution.begin_scope(2);
  attribution.saw_call(3);
  EXPECT_EQ(attribution.scope_of(0xffff'fffe), 1U);
  EXPECT_EQ(attribution.scope_of(3), 2U);
}

TEST(Attribution, APauseEndsWithItsScope) {
  Attribution attribution;
  attribution.begin_scope(1);
  attribution.pause(false);
  EXPECT_TRUE(attribution.is_paused());
  attribution.begin_scope(2);
  EXPECT_FALSE(attribution.is_paused());
  attribution.resume();
}

/// Feeds made-up CUPTI records into a region.
class ActivityRecords : public testing::Test {
 protected:
  ActivityRecords() { sink.add_region(region); }

  void deliver(const auto& record) {
    deliver_activity_record(reinterpret_cast<const CUpti_Activity&>(record), attribution, sink);
  }

  journal::Writer unopened;
  Sink sink{unopened};
  Attribution attribution;
  RegionRecords region{.after_call = 4};
};

TEST_F(ActivityRecords, KernelsKeepTheirShapeAndMemory) {
  CUpti_ActivityKernel9 kernel{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL};
  kernel.name = "_Z1kv";
  kernel.gridX = 8;
  kernel.registersPerThread = 32;
  kernel.staticSharedMemory = 100;
  kernel.dynamicSharedMemory = 28;
  for (const std::uint32_t call : {4, 5}) {
    kernel.correlationId = call;
    deliver(kernel);
  }
  ASSERT_EQ(region.scope.work.size(), 1U) << "the call before the region is not its own";
  const auto& work = region.scope.work[0];
  EXPECT_EQ(region.names.kernel(work.name), "k()");
  EXPECT_EQ(std::tuple(work.grid[0], work.registers, work.shared_bytes), std::tuple(8U, 32U, 128U));
}

TEST_F(ActivityRecords, CopiesAreNamedByDirectionAndPageability) {
  CUpti_ActivityMemcpy5 copy{CUPTI_ACTIVITY_KIND_MEMCPY};
  copy.correlationId = 5;
  copy.copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_DTOH;
  copy.dstKind = CUPTI_ACTIVITY_MEMORY_KIND_PINNED;
  deliver(copy);
  copy.dstKind = CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
  deliver(copy);
  EXPECT_EQ(region.names.text(region.scope.work.at(0).name), "Memcpy DtoH");
  EXPECT_EQ(region.names.text(region.scope.work.at(1).name), "Memcpy DtoH (pageable)");
}

TEST_F(ActivityRecords, AMergedBatchCountsAsItsCopiesIfCuptiIsNewEnough) {
  struct {
    CUpti_ActivityMemcpy5 copy{CUPTI_ACTIVITY_KIND_MEMCPY};
    std::uint64_t count = 3;
  } batch;
  deliver(batch);
  EXPECT_EQ(region.scope.tally.copies, 1U);
  deliver_activity_record(reinterpret_cast<const CUpti_Activity&>(batch), attribution, sink, 26);
  EXPECT_EQ(region.scope.tally.copies, 1U + 3);
}

TEST_F(ActivityRecords, TheHarnesssOwnMemsetIsHiddenButAGraphsIsNot) {
  CUpti_ActivityMemset4 memset{CUPTI_ACTIVITY_KIND_MEMSET};
  memset.correlationId = 5;
  attribution.hide(5, Attribution::memsets);
  deliver(memset);
  EXPECT_EQ(region.scope.tally.memsets, 0U);
  memset.graphId = 1;
  deliver(memset);
  EXPECT_EQ(region.scope.tally.memsets, 1U);
  attribution.hide(5, Attribution::all_work);
  deliver(memset);
  EXPECT_EQ(region.scope.tally.memsets, 1U);
}

}  // namespace
}  // namespace gpuharness::capture
