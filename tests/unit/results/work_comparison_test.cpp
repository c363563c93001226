// `gpuharness diff` on line counts, on figures that vary, and with a baseline's allowances.

#include <gmock/gmock.h>

#include "made_up_results.hpp"
#include "tool/analysis/kernel_work.hpp"
#include "tool/report/differences.hpp"
#include "tool/results/baseline.hpp"

namespace gpuharness::test {
namespace {

using analysis::Direction;
using testing::ElementsAre;
using testing::HasSubstr;

struct WorkSpec {
  std::uint64_t in_loop = 90'000;
  std::uint32_t first_line = 10;
  std::uint64_t code = 1;
  std::uint64_t waits = 0;
  bool has_source = true;
  const char* first_text = "x = *p;";
  std::uint64_t sectors = 0;
};

analysis::WorkByKernel work_from(const WorkSpec& spec) {
  analysis::LineProfile profile{.files = {"", "/src/k.cu"}};
  const analysis::Place load{1, spec.first_line};
  const analysis::Place loop{1, spec.first_line + 1};
  profile.functions = {
      {.name = "k",
       .code_hash = spec.code,
       .lines = {{load, {}, {.instructions = 10'000, .sectors = spec.sectors, .waits = spec.waits}},
                 {loop, {}, {.instructions = spec.in_loop}}}}};
  if (spec.has_source) profile.texts = {{load, spec.first_text}, {loop, "x *= x;"}};
  return analysis::work_of(profile, 1);
}

analysis::RunMeasures counted_run(const WorkSpec& spec) {
  return {{{"tests", "Suite.Case"}, {.gpu = "H100", .work = work_from(spec)}}};
}

analysis::RunMeasures run_with(const std::vector<results::Result>& attempts) {
  return test::measures_of({.cases = {test::case_of({"tests", "Suite.Case"}, attempts)}});
}

results::Baseline through_file(const std::string& text) {
  const os::ScratchDir scratch;
  os::write_file(scratch.path() / "b", text);
  return results::read_baseline(scratch.path() / "b");
}

os::Strings lines_of(const analysis::RunMeasures& base, const analysis::RunMeasures& next,
                     Direction direction = Direction::worse,
                     const analysis::Allowances& allowances = {}) {
  return report::change_lines(analysis::compare(base, next, 0.05, allowances), direction);
}

TEST(WorkComparison, FindsTheLineOfOnePercentAfterItHasMoved) {
  const auto next = counted_run({.in_loop = 91'000, .first_line = 11, .code = 2});
  const auto stored = test::all_measures(through_file(test::baseline_text(counted_run({}))).cases);
  for (const auto& base : {counted_run({}), stored}) {
    EXPECT_THAT(lines_of(base, next),
                ElementsAre("Suite.Case: 1.0% more instructions (100,000 -> 101,000) in k, whose "
                            "machine code has changed; at k.cu:12 (+1,000)"));
  }
  EXPECT_THAT(lines_of(stored, counted_run({.in_loop = 90'400})), ElementsAre());
}

TEST(WorkComparison, NamesNoLineThatItCannotMatch) {
  const auto base = counted_run({.has_source = false});
  EXPECT_THAT(lines_of(base, counted_run({91'000, 11, 2, 0, false})),
              ElementsAre(testing::EndsWith("has changed")));
  EXPECT_THAT(lines_of(base, counted_run({91'000, 10, 1, 0, false})),
              ElementsAre(testing::EndsWith("k.cu:11 (+1,000)")));
  EXPECT_THAT(lines_of(base, counted_run({91'000})), ElementsAre(testing::EndsWith("is the same")));
}

TEST(WorkComparison, TellsLinesWithTheSameTextApart) {
  EXPECT_THAT(lines_of(counted_run({.in_loop = 2000, .first_text = "x *= x;"}),
                       counted_run({.in_loop = 4000, .first_text = "x *= x;"})),
              ElementsAre(testing::EndsWith("k.cu:11 (+2,000)")));
}

TEST(WorkComparison, NoticesCountsThatAreMissingOrMisspelt) {
  auto base = counted_run({});
  base.begin()->second.kernels[{"k2"}] = {{"launches", {1, 1}}};
  EXPECT_THAT([&] { through_file(test::baseline_text(base)); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr(R"(must be spelt "k2")")));
  auto next = base;
  next.begin()->second.work.reset();
  EXPECT_EQ(analysis::compare(base, next, 0).lost_counts, 1U);
}

TEST(WorkComparison, AStaticKernelIsTheSameInAnotherBuildFolder) {
  const auto built_in = [](const std::string& id) {
    results::Result result = passing_result();
    result.kernels = {kernel_row("__nv_static_23__" + id + "_4_k_cu__Z1fPi__Z4samePi", 1)};
    return run_with({result});
  };
  EXPECT_THAT(lines_of(built_in("764dee70"), built_in("f0d99cde")), ElementsAre());
  EXPECT_EQ(built_in("764dee70").begin()->second.kernels.begin()->first.name, "same(int*)");
}

TEST(WorkComparison, TheLinkersCopyOfAFunctionHasItsName) {
  EXPECT_EQ(os::demangle("_Z6add_toPii$3"), "add_to(int*, int)");
}

TEST(WorkComparison, GivesAKernelThatSpinsABand) {
  const auto base = counted_run({.waits = 5});
  EXPECT_THAT(lines_of(base, counted_run({.in_loop = 99'000, .code = 2, .waits = 6})),
              ElementsAre());
  EXPECT_EQ(lines_of(base, counted_run({.in_loop = 91'000, .code = 2, .waits = 5})).size(), 1U);
  const auto doubled = counted_run({.in_loop = 190'000, .waits = 9});
  EXPECT_EQ(lines_of(base, counted_run({.in_loop = 190'000, .waits = 5})).size(), 1U);
  EXPECT_EQ(
      lines_of(counted_run({}), counted_run({.in_loop = 99'000, .code = 2, .waits = 5})).size(),
      1U);
  EXPECT_THAT(lines_of(base, doubled), ElementsAre());
  EXPECT_THAT(lines_of(base, doubled, Direction::unclear),
              ElementsAre(HasSubstr("timing may explain")));
  EXPECT_EQ(lines_of(base, counted_run({.in_loop = 190'000, .code = 2, .waits = 5})).size(), 1U);
}

TEST(WorkComparison, LetsAtomicsHandOutOtherAddresses) {
  const auto regressions = [](std::uint64_t waits, std::uint64_t sectors) {
    return lines_of(counted_run({.waits = waits, .sectors = 1000}),
                    counted_run({.waits = waits, .sectors = sectors}))
        .size();
  };
  EXPECT_EQ(regressions(5, 1170), 0U);
  EXPECT_EQ(regressions(5, 1300), 1U);
  EXPECT_EQ(regressions(0, 1010), 1U);
}

TEST(WorkComparison, AKernelSpinsIfADeviceFunctionOfItsCaseDoes) {
  const analysis::LineProfile profile{
      .functions = {{.name = "k", .lines = {{.counts = {.instructions = 9}}}},
                    {.name = "f",
                     .is_kernel = false,
                     .lines = {{.counts = {.instructions = 3, .waits = 2}}}}}};
  EXPECT_EQ(analysis::work_of(profile, 1).at({"k"}).waits, 2U);
}

TEST(WorkComparison, LearnsFromAttemptsThatDisagree) {
  auto base = counted_run({});
  base.begin()->second.work = analysis::merge_attempts({work_from({}), work_from({92'000})});
  EXPECT_THAT(lines_of(base, counted_run({94'000})), ElementsAre());
  EXPECT_EQ(lines_of(base, counted_run({95'000})).size(), 1U);
  const auto updated = results::updated_baseline(base, counted_run({91'000}), 0.05);
  EXPECT_EQ(test::baseline_text(updated), test::baseline_text(base));
}

TEST(PeakMemory, IsExactUnlessThreadsOrPollsCanExplainIt) {
  const auto peak = [](std::uint64_t bytes, std::uint64_t threads, const char* call) {
    results::Result result = passing_result();
    result.totals.peak_device_bytes = bytes;
    result.host_threads = threads;
    result.api = {{call, 1}};
    return run_with({result});
  };
  const auto base = peak(1000, 1, "cudaMalloc");
  EXPECT_EQ(lines_of(base, peak(1004, 1, "cudaMalloc")).size(), 1U);
  EXPECT_EQ(lines_of(base, peak(3000, 4, "cudaMalloc")).size(), 0U);
  EXPECT_EQ(lines_of(base, peak(3000, 4, "cudaMalloc"), Direction::unclear).size(), 1U);
  EXPECT_EQ(lines_of(base, peak(5000, 4, "cudaMalloc")).size(), 1U);
  EXPECT_EQ(lines_of(base, peak(2000, 1, "cudaEventQuery")).size(), 0U);
}

TEST(TimeComparison, NamesTheKernelAndWhetherItsCodeChanged) {
  const auto timed = [](std::uint64_t ns, std::uint64_t code) {
    results::Result result = passing_result();
    result.kernels = {kernel_row("long", 1, 32, 90'000), kernel_row("k", 1, 32, ns)};
    result.kernels[1].set("code_hash", code);
    return run_with({result, result, result});
  };
  const auto base = test::all_measures(through_file(test::baseline_text(timed(10'000, 5))).cases);
  EXPECT_THAT(lines_of(base, timed(30'000, 7)),
              ElementsAre(testing::EndsWith(
                  "chiefly in k (10.0 us -> 30.0 us), whose machine code has changed")));
  EXPECT_THAT(lines_of(base, timed(30'000, 5)), ElementsAre(testing::EndsWith("is the same")));
  EXPECT_THAT(lines_of(base, timed(30'000, 0)), ElementsAre(testing::EndsWith("30.0 us)")));
}

analysis::Allowances allowances_in(const std::string& members) {
  return through_file(R"({"format": 1, "baseline": {}, )" + members + "}").allowances;
}

TEST(Allowances, ExcuseOnlyWhatTheyName) {
  const auto regressions = [](const std::string& members) {
    const auto rewritten = through_file(test::baseline_text({}, allowances_in(members))).allowances;
    return lines_of(counted_run({}), counted_run({92'000}), Direction::worse, rewritten).size();
  };
  EXPECT_EQ(regressions(R"("tolerances": [{"figure": "instructions", "percent": 2.5}])"), 0U);
  EXPECT_EQ(regressions(R"("tolerances": [{"figure": "instructions", "percent": 1.5}])"), 1U);
  EXPECT_EQ(regressions(R"("tolerances": [{"kernel": "k", "amount": 2000}])"), 0U);
  EXPECT_EQ(regressions(R"("ignore": [{"case": "tests:Suite.*"}])"), 0U);
  EXPECT_EQ(regressions(R"("ignore": [{"case": "Suite.*", "kernel": "other"}])"), 1U);
  EXPECT_EQ(regressions(R"("ignore": [{"figure": "sectors"}], "comment": "ours")"), 1U);
}

TEST(Allowances, GetANoteIfTheyMatchNothing) {
  const auto allowances = allowances_in(
      R"("ignore": [{"case": "Suite.*", "kernel": "k"}, {"case": "Suite.*", "kernel": "kk"}],
         "tolerances": [{"case": "Suit.*", "percent": 1}, {"figure": "syncs", "amount": 1}])");
  const auto comparison = analysis::compare(counted_run({}), counted_run({}), 0, allowances);
  EXPECT_THAT(
      report::comparison_notes(comparison),
      testing::UnorderedElementsAre(
          R"(an entry of "tolerances" matches nothing: there is no case Suit.*)",
          R"(an entry of "ignore" matches nothing: there is no kernel kk in a case Suite.*)",
          HasSubstr("line counts are compared")));
}

TEST(Allowances, NeverExcuseAFailure) {
  results::Result failed = passing_result();
  failed.status = journal::Status::failed;
  EXPECT_THAT(lines_of(run_with({passing_result()}), run_with({failed}), Direction::worse,
                       allowances_in(R"("ignore": [{"case": "*"}])")),
              ElementsAre("Suite.Case: no longer passes"));
}

TEST(Allowances, RefuseATypo) {
  for (const auto& [members, message] : std::map<std::string, std::string>{
           {R"("tolerance": [])", R"(must be spelt "tolerances")"},
           {R"("ignore": ["Suite.*"])", "ignore > entry 1 must be an object"},
           {R"("ignore": [{}])", "must be there"},
           {R"("ignore": [{"figure": "peak"}])", "peak_device_bytes"},
           {R"("tolerances": [{"percent": "5%"}])", "a number of 0 or more"},
           {R"("tolerances": [{"cases": "*", "percent": 5}])",
            "one of these keys: amount, case"}}) {
    EXPECT_THAT([members = members] { allowances_in(members); },
                testing::ThrowsMessage<std::runtime_error>(HasSubstr(message)));
  }
}

}  // namespace
}  // namespace gpuharness::test
