#include "tool/analysis/summary.hpp"

#include <gtest/gtest.h>

#include "scope_builder.hpp"

namespace gpuharness::test {
namespace {

analysis::CaptureState capture_of(const ScopeBuilder& builder,
                                  settings::Detail detail = settings::Detail::timeline) {
  return analysis::capture_state(builder.scope, builder.names, detail);
}

TEST(Totals, CountEachKindOfWork) {
  ScopeBuilder builder;
  builder.allocate(0x1000, 300);
  builder.release(0x1000);
  builder.allocate(0x2000, 200);
  builder.copy(4096);
  builder.copy(4);
  builder.add(journal::DeviceWork{.start = 5, .end = 12, .kind = journal::WorkKind::memset});
  builder.kernel("direct", {.ns = 500});
  builder.kernel("in_graph", {.ns = 30, .graph = 1});
  builder.launch("without_record");
  builder.refused_launch("refused");
  builder.call("cudaStreamSynchronize");
  builder.call("cuCtxSynchronize");
  const auto totals = analysis::totals(builder.end(), builder.names);
  EXPECT_EQ(totals.kernels, 3U);
  EXPECT_EQ(totals.launches, 3U);
  EXPECT_EQ(totals.copies, 2U);
  EXPECT_EQ(totals.copied_bytes, 4100U);
  EXPECT_EQ(totals.memsets, 1U);
  EXPECT_EQ(totals.syncs, 2U);
  EXPECT_EQ(totals.gpu_ns, 2 * microsecond + 7 + 500 + 30);
  EXPECT_EQ(totals.peak_device_bytes, 300U);
}

TEST(Totals, AreNamedAsInResultJson) {
  std::string text;
  for (const auto& [name, value] : analysis::Totals{1, 2, 3, 4, 5, 6, 7, 8}.named()) {
    text += std::string(name) + "=" + std::to_string(value) + " ";
  }
  EXPECT_EQ(text,
            "kernels=1 launches=2 copies=3 copied_bytes=4 memsets=5 syncs=6 gpu_ns=7 "
            "peak_device_bytes=8 ");
}

TEST(CaptureState, IsCompleteDespiteRemarksFindingsAndRefusals) {
  ScopeBuilder builder;
  builder.kernel("k");
  builder.refused_launch("k");
  builder.notice(journal::NoticeKind::remark, "a remark");
  builder.notice(journal::NoticeKind::finding, "gpu-shared: 1 other process");
  const auto state = capture_of(builder);
  EXPECT_TRUE(state.complete && state.totals_exact);
  EXPECT_EQ(state.dropped, 0U);
  EXPECT_EQ(state.notes, os::Strings{"a remark"});
}

TEST(CaptureState, CountsALostRecordOnce) {
  ScopeBuilder builder;
  builder.launch("k");
  builder.launch("k");
  builder.notice(journal::NoticeKind::gap, "CUPTI dropped records", 2);
  const auto state = capture_of(builder);
  EXPECT_FALSE(state.complete || state.totals_exact);
  EXPECT_EQ(state.dropped, 2U);
  EXPECT_EQ(state.reason, "CUPTI dropped records; 2 launches have no device record");
}

TEST(CaptureState, ExpectsNoDeviceRecordsWithDetailLaunches) {
  ScopeBuilder builder;
  builder.launch("k");
  const auto state = capture_of(builder, settings::Detail::launches);
  EXPECT_TRUE(state.complete);
  EXPECT_EQ(state.notes, os::Strings{analysis::launches_only_note});
}

TEST(CaptureState, NamesAFaultAGapAndRecordsWithoutTimes) {
  ScopeBuilder builder;
  builder.kernel("k", {.finishes = false});
  builder.fault();
  builder.scope.gaps.push_back({"the journal is torn", 3});
  const auto state = capture_of(builder);
  EXPECT_EQ(state.reason,
            "the device faulted with CUDA_ERROR_ILLEGAL_ADDRESS; the journal is torn; "
            "1 record has no times");
  EXPECT_EQ(state.dropped, 4U);
}

TEST(CaptureState, KeepsTotalsExactPastTheEventLimit) {
  ScopeBuilder builder;
  builder.limits.events = 1;
  builder.kernel("k");
  EXPECT_TRUE(capture_of(builder).complete);
  builder.kernel("k");
  const auto state = capture_of(builder);
  EXPECT_FALSE(state.complete);
  EXPECT_TRUE(state.totals_exact);
  EXPECT_EQ(state.dropped, 3U);  // The call, the launch and the device record.
}

TEST(KernelTable, ReadsEachMetric) {
  ScopeBuilder builder;
  const KernelSpec spec{.registers = 40, .shared_bytes = 1024, .local_bytes = 8};
  for (const std::uint64_t ns : {900, 100, 300, 200, 500}) {
    KernelSpec timed = spec;
    timed.ns = ns;
    builder.kernel("_Z4sortPf", timed);
  }
  builder.launch("_Z4sortPf");
  const auto rows = analysis::kernel_table(builder.scope, builder.names);
  ASSERT_EQ(rows.size(), 1U);
  EXPECT_EQ(rows[0].id.name, "sort(float*)");
  const std::pair<const char*, std::uint64_t> expected[] = {
      {"count", 6},           {"timed", 5},       {"total_ns", 2000}, {"min_ns", 100},
      {"median_ns", 300},     {"spread_ns", 300}, {"max_ns", 900},    {"registers", 40},
      {"shared_bytes", 1024}, {"local_bytes", 8}};
  for (const auto& [metric, value] : expected) EXPECT_EQ(rows[0].get(metric), value) << metric;
  EXPECT_THROW(rows[0].get("no_such_metric"), std::invalid_argument);
}

TEST(KernelTable, SortsByTimeThenCountThenNameAndLeavesOutRefusals) {
  ScopeBuilder builder;
  builder.kernel("b", {.ns = 100});
  builder.kernel("a", {.ns = 100});
  builder.kernel("twice", {.ns = 50});
  builder.kernel("twice", {.ns = 50, .graph = 1});
  builder.kernel("longest", {.ns = 101});
  builder.refused_launch("refused");
  os::Strings names;
  for (const auto& row : analysis::kernel_table(builder.scope, builder.names)) {
    names.push_back(row.id.name);
  }
  EXPECT_EQ(names, (os::Strings{"longest", "twice", "a", "b"}));
}

TEST(ApiTable, SumsTheCallsOfEachFunction) {
  ScopeBuilder builder;
  for (const char* name : {"cudaFree", "cudaMalloc", "cudaMalloc"}) builder.call(name);
  const auto rows = analysis::api_table(builder.scope, builder.names);
  ASSERT_EQ(rows.size(), 2U);
  EXPECT_EQ(rows[0].name, "cudaMalloc");
  EXPECT_EQ(rows[0].count, 2U);
  EXPECT_EQ(rows[0].total_ns, 2U);
  EXPECT_EQ(rows[0].max_ns, 1U);
}

TEST(LastLaunches, AreOldestFirstAndMarkRefusals) {
  ScopeBuilder builder;
  builder.launch("a");
  builder.launch("b");
  builder.refused_launch("c");
  const auto notes = analysis::last_launches(builder.scope, builder.names, 2);
  ASSERT_EQ(notes.size(), 2U);
  EXPECT_TRUE(notes[0].kernel == "b" && notes[0].number == 2 && !notes[0].refused);
  EXPECT_TRUE(notes[1].kernel == "c" && notes[1].refused);
  EXPECT_EQ(analysis::last_launches(builder.scope, builder.names, 9).size(), 3U);
}

TEST(KernelTable, TheTypicalLaunchIsLikeThoseThatTakeMostOfTheTime) {
  const auto typical_of = [](std::initializer_list<std::uint64_t> durations) {
    ScopeBuilder builder;
    builder.kernel("other", {.ns = 1});
    for (const std::uint64_t ns : durations) builder.kernel("k", {.ns = ns});
    return analysis::kernel_table(builder.scope, builder.names)[0].get("typical_launch");
  };
  EXPECT_EQ(typical_of({110, 100, 100}), 1U);
  EXPECT_EQ(typical_of({4, 284, 280, 290}), 2U);
  EXPECT_EQ(typical_of({5, 5, 5, 450, 5}), 4U);
  EXPECT_EQ(typical_of({200, 100, 100, 100}), 2U);
}

}  // namespace
}  // namespace gpuharness::test
