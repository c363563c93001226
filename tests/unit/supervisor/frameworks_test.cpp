#include <gtest/gtest.h>

#include "tool/frameworks/driver.hpp"
#include "tool/frameworks/invocations.hpp"

namespace gpuharness::frameworks {
namespace {

using os::Strings;
using protocol::Invocation;

TEST(Drivers, AreFoundByNameAndAnUnknownNameIsGoogleTest) {
  EXPECT_EQ(&driver_for({"gtest"}), &gtest_driver());
  EXPECT_EQ(&driver_for({"benchmark"}), &benchmark_driver());
  EXPECT_EQ(&driver_for({"program"}), &program_driver());
  EXPECT_EQ(&driver_for({"from-the-future"}), &gtest_driver());
}

TEST(Drivers, DifferInWhatTheSupervisorMayDo) {
  for (const Driver* driver : all_drivers()) {
    EXPECT_EQ(driver->program_is_the_case(), driver == &program_driver());
    EXPECT_EQ(driver->can_check_leaks(), driver == &gtest_driver());
    EXPECT_EQ(driver->two_pass_commands() != nullptr, driver == &benchmark_driver());
    EXPECT_EQ(driver->closing_line("A.B", false, 1).empty(), driver != &gtest_driver());
  }
}

TEST(Catch2Driver, AloneDropsReportsAndShardsInEverySpellingAndKeepsTheSeed) {
  const Invocation original{"catch2",
                            "t",
                            {"[gpu]", "-r", "junit::out=a.xml", "--out=b", "--shard-count:4",
                             "--shard-index 1", "--rng-seed", "time", "-d", "yes"}};
  const Invocation single = alone(original, {.name = "a, b*", .seed = 7});
  EXPECT_EQ(single.arguments, (Strings{"[gpu]", "-d", "yes", "--rng-seed=7"}));
  EXPECT_EQ(single.environment, (os::Variables{{"GPUHARNESS_CASE", "a, b*"}}));
}

TEST(Catch2Driver, AResumedProcessIsOfTheSameCommand) {
  const Invocation first{"catch2", "t", {"[gpu]"}};
  const Invocation resumed{"catch2", "t", catch2_driver().for_resume(first.arguments, 9)};
  EXPECT_EQ(command_key(resumed), command_key(first));
  EXPECT_EQ(own_arguments(resumed), own_arguments(first));
}

TEST(Drivers, TheCommandOfAPrebuiltProgramGoesThroughTheTool) {
  const Invocation prebuilt{"pytest", "py", {"-x"}, "/w", {{"GPUHARNESS_INTERNAL_CASES", "on"}}};
  EXPECT_EQ(shell_command(prebuilt), "(cd /w && exec gpuharness run --cases -- py -x)");
}

TEST(GtestDriver, AloneDropsWhatSelectsOrReports) {
  const Invocation original{.arguments = {"--gtest_filter=*", "-gtest_repeat=9", "--data", "x y",
                                          "--gtest_output=xml", "--gtest_shuffle"},
                            .environment = {{"GTEST_TOTAL_SHARDS", "2"}, {"OMP_NUM_THREADS", "3"}}};
  const Invocation single = alone(original, {.name = "A.B", .seed = 7});
  EXPECT_EQ(single.arguments,
            (os::Strings{"--data", "x y", "--gtest_filter=A.B", "--gtest_random_seed=7"}));
  EXPECT_EQ(single.environment, (os::Variables{{"OMP_NUM_THREADS", "3"}}));
}

TEST(GtestDriver, ANameThatNoFilterCanHoldIsGivenToTheAdapter) {
  const Invocation single = alone({}, {.name = "A<x::y*>.B/-1"});
  EXPECT_EQ(single.arguments, Strings{"--gtest_filter=A<x??y?>.B/?1"});
  EXPECT_EQ(single.environment, (os::Variables{{"GPUHARNESS_CASE", "A<x::y*>.B/-1"}}));
}

TEST(GtestDriver, TheOriginalOrderRunsThroughTheTargetsIterationFromTheFirstSeed) {
  const Invocation original{
      .arguments = {"--gtest_shuffle", "--gtest_repeat=9", "--gtest_output=xml"},
      .environment = {{"GTEST_FILTER", "A.*"}, {"GTEST_REPEAT", "5"}}};
  const Invocation again =
      gtest_driver().in_original_order(original, {.iteration = 2, .seed = 9, .first_seed = 7});
  EXPECT_EQ(again.arguments,
            (Strings{"--gtest_shuffle", "--gtest_repeat=3", "--gtest_random_seed=7"}));
  EXPECT_EQ(again.environment, (os::Variables{{"GTEST_FILTER", "A.*"}}));
}

TEST(GtestDriver, AResumedProcessGetsTheInterruptedSeed) {
  const Strings argv{"tests", "--gtest_random_seed=1"};
  EXPECT_EQ(gtest_driver().for_resume(argv, 4), (Strings{"tests", "--gtest_random_seed=4"}));
  EXPECT_EQ(gtest_driver().for_resume(argv, 0), argv);
}

TEST(GtestDriver, ClosesACaseAsGoogleTestWould) {
  EXPECT_EQ(gtest_driver().closing_line("A.B", true, 12), "[  FAILED  ] A.B (12 ms)\n");
  EXPECT_EQ(gtest_driver().closing_line("A.B", false, 0), "[       OK ] A.B (0 ms)\n");
}

TEST(BenchmarkDriver, AloneEscapesTheNameAndDiscardsTheReport) {
  const Invocation original{.framework = "benchmark",
                            .arguments = {"--benchmark_filter=.", "--benchmark_out=a.json"}};
  EXPECT_EQ(alone(original, {.name = "f<int*>/1.5"}).arguments,
            (Strings{"--benchmark_out=/dev/null", R"(--benchmark_filter=^(f<int\*>/1\.5)$)"}));
}

TEST(BenchmarkDriver, SelectsSeveralNames) {
  EXPECT_EQ(benchmark_driver().two_pass_commands()->with_cases({}, {"a", "b|c"}),
            Strings{R"(--benchmark_filter=^(a|b\|c)$)"});
}

TEST(BenchmarkDriver, ListsInPlainText) {
  EXPECT_EQ(benchmark_driver().two_pass_commands()->for_listing(
                {"--benchmark_min_time=1", "--benchmark_format=json", "--benchmark_filter=a"}),
            (Strings{"--benchmark_filter=a", "--benchmark_list_tests=true",
                     "--benchmark_format=console"}));
}

TEST(BenchmarkDriver, TheCapturePassIsBriefUnlessIterationsAreCounted) {
  const TwoPassCommands& commands = *benchmark_driver().two_pass_commands();
  const std::string in_order = "--benchmark_enable_random_interleaving=false";
  const Strings timed{"--benchmark_min_time=9s", "--benchmark_repetitions=5"};
  EXPECT_EQ(commands.for_capture_pass(timed, true),
            (Strings{"--benchmark_repetitions=5", "--benchmark_min_time=0.05", in_order}));
  EXPECT_EQ(benchmark_driver().for_replay(timed),
            (Strings{"--benchmark_min_time=0.05", "--benchmark_repetitions=1", in_order}));
  EXPECT_EQ(commands.for_capture_pass({"--benchmark_min_time=9x"}, true),
            (Strings{"--benchmark_min_time=9x", in_order}));
}

TEST(BenchmarkDriver, OnlyCsvTakesItsColumnsFromTheFirstRow) {
  const TwoPassCommands& commands = *benchmark_driver().two_pass_commands();
  EXPECT_TRUE(commands.first_row_fixes_columns({"--benchmark_format=csv"}));
  EXPECT_TRUE(commands.first_row_fixes_columns({"--benchmark_out_format=csv"}));
  EXPECT_FALSE(commands.first_row_fixes_columns({"--benchmark_format=json"}));
}

TEST(ProgramDriver, NeverChangesTheArguments) {
  const Invocation original{.framework = "program", .arguments = {"--gtest_repeat=2"}};
  EXPECT_EQ(alone(original, {.name = "x", .seed = 3}).arguments, original.arguments);
  EXPECT_EQ(program_driver().in_original_order(original, {}).arguments, original.arguments);
  EXPECT_EQ(program_driver().for_replay(original.arguments), original.arguments);
  EXPECT_EQ(program_driver().for_resume(original.arguments, 3), original.arguments);
}

TEST(Invocations, TheKeyIgnoresSeedsAndShardsButNotFilters) {
  const std::string plain = command_key({.program = "t", .arguments = {"-v"}});
  EXPECT_EQ(plain, command_key({.program = "t",
                                .arguments = {"-v", "--gtest_random_seed=3"},
                                .environment = {{"GTEST_SHARD_INDEX", "1"}}}));
  EXPECT_NE(plain, command_key({.program = "t"}));
  for (const char* filter : {"GTEST_FILTER", "BENCHMARK_FILTER"}) {
    EXPECT_NE(plain,
              command_key({.program = "t", .arguments = {"-v"}, .environment = {{filter, "a"}}}));
  }
}

TEST(Invocations, TheShellCommandQuotesEachWord) {
  EXPECT_EQ(shell_command({"gtest", "/bin/t", {"a b"}, "/my dir", {{"X", "$1"}}}),
            "(cd '/my dir' && export 'X=$1' && exec /bin/t 'a b')");
}

TEST(Invocations, AReplayInheritsNoVariableThatSteersAFramework) {
  EXPECT_TRUE(steers_a_framework("GTEST_OUTPUT"));
  EXPECT_TRUE(steers_a_framework("XML_OUTPUT_FILE"));
  EXPECT_FALSE(steers_a_framework("PATH"));
}

}  // namespace
}  // namespace gpuharness::frameworks
