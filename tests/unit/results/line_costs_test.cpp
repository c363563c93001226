// The advice from line counts, and what follows from hardware counters.

#include <gmock/gmock.h>

#include "findings_of.hpp"
#include "tool/analysis/capture_state.hpp"
#include "tool/analysis/costly_lines.hpp"
#include "tool/report/kernel_profile.hpp"

namespace gpuharness::test {
namespace {

using journal::Counts;

/// The kernel "k" has one line for each of `lines`, from line 10 on.
void count_lines(ScopeBuilder& builder, const std::vector<Counts>& lines,
                 const std::string& path = "/src/k.cu") {
  const journal::TextId name = builder.text("k");
  const journal::TextId file = builder.text(path);
  builder.add(journal::CountedFunction{name, 1, file, 9, 90, 1});
  std::uint32_t number = 10;
  for (const Counts& counts : lines)
    builder.add(journal::LineCounts{name, file, 0, number++, 0, counts});
}

analysis::Findings advice_on(const std::vector<Counts>& lines,
                             const std::string& path = "/src/k.cu") {
  ScopeBuilder builder;
  count_lines(builder, lines, path);
  return findings_of(builder);
}

TEST(LineAdvice, NamesTheLineAndTheSizeOfItsWaste) {
  const auto findings = advice_on({{.sectors = 20'000, .ideal_sectors = 20'000},
                                   {.sectors = 160'000, .ideal_sectors = 20'000},
                                   {.wavefronts = 64'000, .ideal_wavefronts = 2000}});
  ASSERT_EQ(findings.size(), 2U);
  EXPECT_EQ(findings[0].rule + findings[0].place(), "uncoalesced/src/k.cu:11");
  EXPECT_THAT(findings[0].message,
              testing::HasSubstr("wastes 78% of the kernel's accesses: it takes 160,000 sectors of "
                                 "global memory, 8.0 times"));
  EXPECT_EQ(findings[1].rule + findings[1].place(), "bank-conflicts/src/k.cu:12");
}

TEST(LineAdvice, IsSilentOnWasteThatIsSmallOrNotTheUsers) {
  const Counts wasteful{.sectors = 160'000, .ideal_sectors = 20'000};
  EXPECT_TRUE(advice_on({{.sectors = 800, .ideal_sectors = 100}}).empty());
  EXPECT_TRUE(advice_on({{.sectors = 125'000, .ideal_sectors = 100'000}}).empty());
  EXPECT_TRUE(advice_on({wasteful, {.sectors = 9'000'000, .ideal_sectors = 9'000'000}}).empty());
  EXPECT_TRUE(advice_on({wasteful}, "/usr/local/cuda/include/cub/a.cuh").empty());
}

TEST(LineAdvice, DivergenceNeedsIdleThreadsAndNotOnlySmallBlocks) {
  const auto with_threads = [](std::uint64_t at_branch, std::uint64_t in_body) {
    return advice_on(
        {{.instructions = 1000, .threads = 1000 * at_branch, .divergent_branches = 1000},
         {.instructions = 200'000, .threads = 200'000 * in_body}});
  };
  ASSERT_EQ(with_threads(32, 16).size(), 1U);
  EXPECT_EQ(with_threads(32, 16)[0].line, 10U);
  EXPECT_THAT(with_threads(32, 16)[0].message, testing::HasSubstr("50% of the threads sit idle"));
  EXPECT_TRUE(with_threads(32, 30).empty());
  EXPECT_TRUE(with_threads(8, 7).empty());
}

TEST(LineAdvice, DivergenceIsPutAtTheSplitThatIdlesMostThreads) {
  const auto findings = advice_on({{.instructions = 10, .threads = 320, .divergent_branches = 400},
                                   {.instructions = 900'000, .threads = 14'400'000},
                                   {.instructions = 10, .threads = 320, .divergent_branches = 1600},
                                   {.instructions = 16'000, .threads = 16'000}});
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].line, 10U);
  EXPECT_THAT(findings[0].message, testing::HasSubstr("most at k.cu:11"));
}

TEST(LineCounts, AKernelWithOnlyZerosIsAGap) {
  ScopeBuilder builder;
  builder.add(journal::Launch{.number = 1, .name = builder.text("k")});
  count_lines(builder, {{}});
  const auto state = [&] {
    return analysis::capture_state(builder.scope, builder.names, settings::Detail::lines);
  };
  EXPECT_EQ(state().reason, "1 kernel has no counts");
  count_lines(builder, {{.instructions = 1}});
  EXPECT_TRUE(state().complete);
}

analysis::MeasuredLaunch on_h100(std::uint32_t blocks, std::uint32_t threads,
                                 std::map<std::string, double> values) {
  values.insert({{"multiprocessors", 132},
                 {"sm_threads", 2048},
                 {"sm_blocks", 32},
                 {"sm_registers", 65536},
                 {"registers", 16}});
  return {"k", 1, {blocks, 1, 1}, {threads, 1, 1}, values};
}

TEST(Occupancy, NamesWhatLimitsIt) {
  const auto text = [](std::uint32_t blocks, std::uint32_t threads,
                       const std::map<std::string, double>& values) {
    return report::occupancy_text(on_h100(blocks, threads, values));
  };
  EXPECT_EQ(text(9999, 256, {{"resident_blocks", 8}, {"occupancy_percent", 80}}),
            "80% reached of 100% possible");
  EXPECT_EQ(text(9999, 256, {{"resident_blocks", 3}, {"registers", 80}, {"shared_bytes", 1024}}),
            "38% possible, limited by 80 registers a thread");
  EXPECT_EQ(text(9999, 256, {{"resident_blocks", 4}, {"shared_bytes", 49152}}),
            "50% possible, limited by 48.0 KiB of shared memory a block");
  EXPECT_EQ(text(9999, 32, {{"resident_blocks", 32}}),
            "50% possible, limited by blocks of only 32 threads");
  EXPECT_EQ(text(9999, 768, {{"resident_blocks", 2}}),
            "75% possible, limited by blocks of 768 threads, which do not divide 2048");
  EXPECT_EQ(text(100, 256, {{"resident_blocks", 8}}),
            "13% possible, limited by too few blocks for 132 multiprocessors");
  EXPECT_EQ(text(100, 256, {}), "");
}

TEST(Bound, IsTheBusiestUnitIfThatIsNearItsPeak) {
  using analysis::Bound;
  const auto bound = [](std::uint32_t blocks, double ns, double dram, double compute) {
    return analysis::bound_of(on_h100(
        blocks, 256, {{"duration_ns", ns}, {"dram_percent", dram}, {"compute_percent", compute}}));
  };
  EXPECT_EQ(bound(9999, 1e5, 85, 70), Bound::dram);
  EXPECT_EQ(bound(9999, 1e5, 20, 70), Bound::compute);
  EXPECT_EQ(bound(9999, 1e5, 20, 30), Bound::latency);
  EXPECT_EQ(bound(10, 1e5, 2, 3), Bound::few_blocks);
  EXPECT_EQ(bound(10, 2000, 2, 3), Bound::short_launch);
  EXPECT_EQ(analysis::bound_of(on_h100(10, 256, {})), std::nullopt);
}

TEST(Bound, IsL2OnlyIfThatIsClearlyBusierThanDram) {
  const auto bound = [](double dram, double l2) {
    return analysis::bound_of(on_h100(9999, 256,
                                      {{"duration_ns", 5e5},
                                       {"dram_percent", dram},
                                       {"l2_percent", l2},
                                       {"compute_percent", 13}}));
  };
  // On an H200, a kernel that streams through memory has 89% of both.
  EXPECT_EQ(bound(88.5, 89.4), analysis::Bound::dram);
  EXPECT_EQ(bound(70, 89), analysis::Bound::l2);
  EXPECT_EQ(bound(40, 42), analysis::Bound::latency);
}

TEST(CostliestLines, FollowTheBusiestUnit) {
  const analysis::CountedFunction function{
      .lines = {{.place = {1, 10}, .counts = {.instructions = 900, .threads = 28'800}},
                {.place = {1, 11},
                 .counts = {
                     .instructions = 100, .threads = 3200, .sectors = 400, .ideal_sectors = 400}}}};
  const auto first_with = [&](double dram, double compute) {
    const auto launch = on_h100(9999, 256, {{"dram_percent", dram}, {"compute_percent", compute}});
    return analysis::costliest_lines(function, &launch, 3).at(0).text;
  };
  EXPECT_THAT(first_with(90, 30), testing::StartsWith("100% of the global accesses, with few"));
  EXPECT_THAT(first_with(30, 90), testing::StartsWith("90% of the instructions; do less"));
}

}  // namespace
}  // namespace gpuharness::test
