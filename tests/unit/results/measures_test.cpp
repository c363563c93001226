// From results to measures, and from measures to the lines of `gpuharness diff` and to a baseline.

#include <gtest/gtest.h>

#include "made_up_results.hpp"
#include "tool/report/differences.hpp"
#include "tool/report/terminal_tables.hpp"
#include "tool/results/baseline.hpp"

namespace gpuharness::test {
namespace {

using analysis::ValueRange;
using Attempts = std::vector<results::Result>;

analysis::RunMeasures run_of(const Attempts& attempts) {
  return test::measures_of({.cases = {test::case_of({"tests", attempts[0].ref.name}, attempts)}});
}

analysis::Measures measured(const Attempts& attempts) { return run_of(attempts).begin()->second; }

os::Strings changes_between(const results::Result& base, const results::Result& next) {
  os::Strings texts;
  for (const auto& [id, changes] :
       analysis::compare(run_of({base}), run_of({next}), 0.05).changed) {
    for (const auto& change : changes) texts.push_back(report::change_text(change));
  }
  return texts;
}

results::Result benchmark_of_100_iterations() {
  results::Result result = passing_result();
  result.benchmark = {.iterations = 100};
  return result;
}

TEST(Measures, SpanTheAttemptsOfARunWithAsMuchRoomAgain) {
  results::Result other = passing_result();
  other.totals.syncs = 3;
  other.kernels = {kernel_row("k", 2, 40), kernel_row("k", 3, 20), kernel_row("rare", 1)};
  const auto measures = measured({passing_result(), other});
  EXPECT_EQ(measures.gpu, "H100");
  EXPECT_EQ(measures.totals.at("syncs"), (ValueRange{1, 5}));
  EXPECT_EQ(measures.kernels.at({"k"}).at("launches"), (ValueRange{1, 9}));
  EXPECT_EQ(measures.kernels.at({"k"}).at("registers"), (ValueRange{40, 40}));
  EXPECT_EQ(measures.kernels.at({"rare"}).at("launches"), (ValueRange{0, 2}));
}

TEST(Measures, CountOnlyTheFirstRoundOfARepeatButTimeAll) {
  results::Result later = passing_result();
  later.ref.iteration = 1;
  later.totals.syncs = 9;
  const auto measures = measured({passing_result(), later, later});
  EXPECT_EQ(measures.totals.at("syncs"), (ValueRange{1, 1}));
  EXPECT_EQ(measures.gpu_ns.value().median, 5000U);
  EXPECT_EQ(measured({later}).totals.at("syncs"), (ValueRange{9, 9}));
  EXPECT_FALSE(measured({later, later}).gpu_ns);
}

TEST(Measures, RoundABenchmarksCountsWithinATenth) {
  const auto syncs_for = [](std::uint64_t total) {
    results::Result result = benchmark_of_100_iterations();
    result.totals.syncs = total;
    return measured({result}).totals.at("syncs");
  };
  EXPECT_EQ(syncs_for(210), (ValueRange{2, 2}));
  EXPECT_EQ(syncs_for(211), (ValueRange{2, 3}));
  EXPECT_EQ(syncs_for(289), (ValueRange{2, 3}));
  EXPECT_EQ(syncs_for(290), (ValueRange{3, 3}));
}

TEST(Measures, DivideABenchmarksBytesOnlyEvenlyAndNeverItsPeak) {
  results::Result result = benchmark_of_100_iterations();
  result.totals.copied_bytes = 400;
  result.totals.peak_device_bytes = 777;
  result.benchmark->repeats_gpu_ns = {1000, 3000, 2000};
  const auto measures = measured({result});
  EXPECT_EQ(measures.totals.at("copied_bytes"), (ValueRange{4, 4}));
  EXPECT_EQ(measures.totals.at("peak_device_bytes"), (ValueRange{777, 777}));
  EXPECT_EQ(measures.gpu_ns.value().median, 20U);
  result.totals.copied_bytes = 401;
  EXPECT_FALSE(measured({result}).totals.contains("copied_bytes"));
}

TEST(Measures, TakeNoTimesFromADisturbedAttempt) {
  results::Result shaken = passing_result();
  shaken.invocation.environment["GPUHARNESS_SHAKE"] = "on";
  results::Result throttled = passing_result();
  throttled.findings = {{.rule = "gpu-throttled"}};
  EXPECT_FALSE(measured({passing_result(), passing_result(), shaken, throttled}).gpu_ns);
}

TEST(Measures, SayWhyThereAreNone) {
  results::Result result = passing_result();
  result.capture = {.complete = false, .reason = "lost"};
  EXPECT_EQ(measured({result}).why_unmeasured, "its capture is incomplete: lost");
  result.capture.totals_exact = true;
  EXPECT_TRUE(measured({result}).measured());
  result.status = journal::Status::skipped;
  EXPECT_EQ(measured({result}).why_unmeasured, "it was skipped");
  result.status = journal::Status::crashed;
  EXPECT_EQ(measured({result}).why_unmeasured, "it did not pass");
  const auto flaky = measured({passing_result(), result});
  EXPECT_TRUE(flaky.measured() && flaky.went_wrong);
}

TEST(Measures, AreOnlySyncsAndLaunchesWithDetailLaunches) {
  results::Result result = passing_result();
  result.capture.notes = {analysis::launches_only_note};
  const auto measures = measured({result});
  EXPECT_EQ(measures.totals, (analysis::MetricValues{{"syncs", {1, 1}}}));
  EXPECT_EQ(measures.kernels.at({"k"}), (analysis::MetricValues{{"launches", {1, 1}}}));
}

TEST(Measures, LeaveOutSetUpAndKeepRanksApart) {
  results::Result result = passing_result();
  result.origin = {.rank = 1, .ranks = 2};
  EXPECT_TRUE(run_of({result}).contains({"tests", "Suite.Case (rank 1)"}));
  result.is_setup = true;
  EXPECT_TRUE(run_of({result}).empty());
}

TEST(Changes, AreWordedByTheirMetric) {
  results::Result next = passing_result();
  next.totals.syncs = 3;
  next.totals.copied_bytes = 2048;
  next.kernels = {kernel_row("k", 2, 31), kernel_row("new", 2)};
  next.kernels[0].set("local_bytes", 8);
  next.kernels[0].set("shared_bytes", 64);  // This metric is not compared.
  EXPECT_EQ(
      changes_between(passing_result(), next),
      (os::Strings{"2 more synchronisations (1 -> 3)", "2.00 KiB more copied (0 B -> 2.00 KiB)",
                   "1 more launch of k (1 -> 2)", "1 fewer register in k (32 -> 31)",
                   "8 B more local memory in k (0 B -> 8 B)", "2 more launches of new (0 -> 2)"}));
}

TEST(Changes, LeaveOutRegistersOnAnotherGpuModel) {
  results::Result next = passing_result();
  next.gpus = {"A100"};
  next.kernels = {kernel_row("k", 2, 64)};
  EXPECT_EQ(changes_between(passing_result(), next), os::Strings{"1 more launch of k (1 -> 2)"});
}

TEST(Changes, IncludeTheVerdictButNotASkip) {
  results::Result failed = passing_result();
  failed.status = journal::Status::failed;
  results::Result skipped = passing_result();
  skipped.status = journal::Status::skipped;
  EXPECT_EQ(changes_between(passing_result(), failed), os::Strings{"no longer passes"});
  EXPECT_EQ(changes_between(failed, passing_result()), os::Strings{"passes again"});
  EXPECT_EQ(changes_between(failed, skipped), os::Strings{});
}

TEST(Changes, NeverComeFromAMetricThatOneSideLacks) {
  results::Result stored_earlier = passing_result();
  stored_earlier.kernels[0] = {};
  stored_earlier.kernels[0].id = {"k"};
  stored_earlier.kernels[0].set("count", 1);
  EXPECT_EQ(changes_between(stored_earlier, passing_result()), os::Strings{});
  EXPECT_EQ(changes_between(passing_result(), stored_earlier), os::Strings{});
  EXPECT_EQ(test::baseline_text(run_of({stored_earlier})).find("registers"), std::string::npos);
  EXPECT_TRUE(report::kernel_table_lines(stored_earlier.kernels, analysis::KernelLabels(), 1)
                  .ends_with(" -  k\n"));
}

TEST(Comparison, OfALargeSuiteInPartsIsThatOfTheWhole) {
  results::Catalogue base;
  results::Catalogue next;
  for (int i = 0; i < 1700; ++i) {
    results::Result result = passing_result("Case" + std::to_string(i));
    const analysis::CaseId id{i % 2 == 0 ? "even" : "odd", result.ref.name};
    if (i % 100 != 1) base.cases.push_back(case_of(id, {result}));
    if (i % 50 == 7) result.totals.syncs = 9;
    if (i % 200 != 2) next.cases.push_back(case_of(id, {result}));
  }
  const analysis::Allowances allowances{{.case_pattern = "Case7", .ignores = true},
                                        {.case_pattern = "Gone", .ignores = true}};
  const results::CompactMeasures stored(measures_of(base));
  const auto parts = analysis::compare(stored, results::ComparedRun(next), 0.05, allowances);
  const auto whole = analysis::compare(measures_of(base), measures_of(next), 0.05, allowances);
  EXPECT_EQ(report::comparison_text(parts), report::comparison_text(whole));
  EXPECT_EQ(parts.added.size(), 17U);
  EXPECT_EQ(parts.missing.size(), 9U);
  EXPECT_EQ(parts.changed.size(), 33U);
  EXPECT_EQ(parts.idle_allowances.size(), 1U);
  EXPECT_FALSE(parts.entry_in_base({"odd", "Case1601"}));
  EXPECT_TRUE(parts.entry_in_base({"odd", "Case1603"}));
}

TEST(Baseline, ThatCouldNotBeReadAgainLeavesTheOldOneInPlace) {
  const os::ScratchDir scratch;
  os::write_file(scratch.path() / "b", "old");
  results::Baseline baseline;
  const analysis::Measures large{.gpu = std::string(1 << 20, 'x')};
  for (int i = 0; i < 65; ++i) baseline.cases.add({"tests", std::to_string(i)}, large);
  EXPECT_THAT([&] { results::write_baseline(scratch.path() / "b", baseline); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("exceed the 64 MiB")));
  EXPECT_EQ(os::read_file(scratch.path() / "b"), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);
}

TEST(Baseline, OfANewerFormatIsRefusedAsThatWhereverTheFormatStands) {
  const os::ScratchDir scratch;
  os::write_file(scratch.path() / "b", R"({"baseline": {"t": {"A": {"new": 1}}}, "format": 2})");
  EXPECT_THAT([&] { results::read_baseline(scratch.path() / "b"); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("needs a newer")));
}

TEST(Baseline, ReadsBackWhatWasWritten) {
  results::Result other = passing_result();
  other.totals.syncs = 2;
  analysis::RunMeasures run = run_of({passing_result(), other, other});
  run[{"other \"program\"", "Empty"}].cold_l2 = true;
  const std::string text = test::baseline_text(run);
  EXPECT_NE(text.find("\"syncs\": [1, 3],\n"), std::string::npos) << text;

  const os::ScratchDir scratch;
  os::write_file(scratch.path() / "b.json", text);
  EXPECT_EQ(test::baseline_text(test::cases_in_baseline(scratch.path() / "b.json")), text);
}

TEST(Baseline, NamesTheEntryThatIsWrong) {
  const os::ScratchDir scratch;
  const auto error_for = [&](const std::string& entry) -> std::string {
    os::write_file(scratch.path() / "b", R"({"format":1,"baseline":{"p":{"c":)" + entry + "}}}");
    try {
      results::read_baseline(scratch.path() / "b");
      return "";
    } catch (const std::runtime_error& error) {
      return std::string(error.what()).substr(std::string_view(error.what()).find("baseline >"));
    }
  };
  EXPECT_EQ(error_for("{}"), "");
  EXPECT_EQ(error_for("3"), "baseline > p > c must be an object");
  EXPECT_EQ(error_for(R"({"syncs":[2,1]})"),
            R"(baseline > p > c: "syncs" must be a whole number or [least, most])");
  EXPECT_EQ(error_for(R"({"kernels":{"k":{}}})"),
            R"(baseline > p > c > kernels > k: "launches" must be there)");
}

TEST(Baseline, KeepsATimeThatHasNotClearlyChanged) {
  const auto median_after_update = [](std::uint64_t ns) {
    const analysis::CaseId id{"p", "c"};
    const analysis::RunMeasures old{{id, {.gpu = "H100", .gpu_ns = {{3, 10'000, 10'000, 10'000}}}}};
    const analysis::RunMeasures next{{id, {.gpu = "H100", .gpu_ns = {{3, ns, ns, ns}}}}};
    return results::updated_baseline(old, next, 0.05).at(id).gpu_ns.value().median;
  };
  EXPECT_EQ(median_after_update(10'500), 10'000U);
  EXPECT_EQ(median_after_update(10'501), 10'501U);
}

}  // namespace
}  // namespace gpuharness::test
