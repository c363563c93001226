#include "tool/ctest/run_plan.hpp"

#include <gtest/gtest.h>

#include "helpers.hpp"
#include "tool/ctest/batch_plan.hpp"

namespace gpuharness::ctest {
namespace {

/// Returns the facts of a serial run with one program, "tests", that has these settings.
RunFacts facts_with(const os::Variables& settings) {
  return {.run = {"17", "/build"},
          .programs = {{.path = "tests",
                        .settings = settings::parse(settings, settings::BadValues::ignore)}}};
}

/// Returns whether the plan sets the variable _gpuharness_<name>.
bool plan_sets(const RunFacts& facts, const std::string& name) {
  return plan_run(facts, plan_batches(facts)).contains("_gpuharness_" + name);
}

TEST(Program, TakesItsDefaultsUnlessTheEnvironmentOverridesThem) {
  const test::ScopedEnvironment environment(os::Variables{{"GPUHARNESS_SEED", "9"}});
  const Program program =
      parse_program("my tests\n1\nGPUHARNESS_PROFILE=6f6e\nGPUHARNESS_SEED=31\n");
  EXPECT_EQ(program.path, "my tests");
  EXPECT_TRUE(program.has_batches && program.settings.profiling());
  EXPECT_EQ(program.settings.seed, 9U);
  EXPECT_FALSE(parse_program("tests\n0\n\n").has_batches);
}

TEST(RunPlan, WrapsNothingInASerialRunWithTheHarnessOff) {
  EXPECT_EQ(plan_run(facts_with({})), (RunPlan{{"ENV{GPUHARNESS_INTERNAL_CTEST_FOLDER}", "/build"},
                                               {"ENV{GPUHARNESS_INTERNAL_CTEST_RUN}", "17"}}));
}

TEST(RunPlan, TellsOnlySupervisedProgramsTheirTimeouts) {
  RunFacts facts = facts_with({{"GPUHARNESS_SHAKE", "memory"}});
  facts.programs.push_back({.path = "unsupervised"});
  facts.default_timeout = "1500";
  const RunPlan plan = plan_run(facts);
  EXPECT_TRUE(plan_sets(facts, "is_wrapped_tests"));
  EXPECT_FALSE(plan_sets(facts, "is_wrapped_unsupervised"));
  EXPECT_EQ(plan.at("ENV{GPUHARNESS_INTERNAL_CTEST_TIMEOUT}"), "1500");
}

TEST(RunPlan, LiftsTheTimeoutOnlyIfTheSupervisorWillKeepIt) {
  const auto is_lifted = [](const os::Variables& settings) {
    const test::ScopedEnvironment environment(settings);
    return plan_sets({.programs = {parse_program("tests\n0\n")}}, "lifted_timeout_tests");
  };
  EXPECT_TRUE(is_lifted({{"GPUHARNESS_DEBUG", "wait"}}));
  EXPECT_TRUE(is_lifted({{"GPUHARNESS_DEBUG_SCRIPT", "commands.gdb"}}));
  EXPECT_FALSE(
      is_lifted({{"GPUHARNESS_DEBUG_SCRIPT", "commands.gdb"}, {"GPUHARNESS_DEBUG", "off"}}));
  EXPECT_FALSE(is_lifted({{"GPUHARNESS_PROFILE", "on"}}));
  EXPECT_FALSE(
      is_lifted({{"GPUHARNESS_DEBUG_SCRIPT", "commands.gdb"}, {"GPUHARNESS_HANG_SECONDS", "off"}}));
}

TEST(RunPlan, MeasuresAProfiledRunOnlyIfItIsSerial) {
  RunFacts facts = facts_with({{"GPUHARNESS_PROFILE", "on"}});
  EXPECT_TRUE(plan_sets(facts, "is_measured_tests"));
  facts.command_line.may_be_parallel = true;
  EXPECT_FALSE(plan_sets(facts, "is_measured_tests"));
}

TEST(RunPlan, ClaimsSharedGpusUnlessTheProgramOptsOut) {
  RunFacts facts = facts_with({});
  facts.gpus = {.ids = {"0"}, .slots = 9500};
  facts.resource_file = "/build/resources.json";
  facts.needs["key"] = {"run", protocol::MemoryNeed::first_device, 700, 300};
  const RunPlan plan = plan_run(facts);
  EXPECT_EQ(plan.at("CTEST_RESOURCE_SPEC_FILE"), "/build/resources.json");
  EXPECT_EQ(plan.at("_gpuharness_claim_key"), "RESOURCE_GROUPS;gpus:1100");
  EXPECT_EQ(plan.at("_gpuharness_unmeasured_claim"),
            "RESOURCE_GROUPS;1,gpus:9500;ENVIRONMENT;GPUHARNESS_INTERNAL_ALONE=1");
  facts.programs[0].settings.share_gpus = false;
  EXPECT_FALSE(plan_sets(facts, "wraps"));
}

TEST(RunPlan, SurveysOnlyIfTheProjectAndTheUserAllowBatches) {
  RunFacts facts = facts_with({{"GPUHARNESS_PROFILE", "on"}, {"GPUHARNESS_BATCH", "on"}});
  EXPECT_FALSE(needs_survey(facts));
  facts.programs[0].has_batches = true;
  EXPECT_TRUE(needs_survey(facts));
  facts.programs[0].settings.allow_batches = false;
  EXPECT_FALSE(needs_survey(facts));
  EXPECT_FALSE(plan_sets(facts, "notice"));
}

TEST(RunPlan, GivesAListingNoNotice) {
  RunFacts facts = facts_with({});
  facts.programs[0].has_batches = true;
  facts.command_line.option_without_batches = "--repeat";
  EXPECT_TRUE(plan_sets(facts, "notice"));
  facts.command_line.only_lists = true;
  EXPECT_FALSE(plan_sets(facts, "notice"));
}

TEST(RunPlan, TellsNoDefaultTimeoutUnderAnUnknownOption) {
  RunFacts facts = facts_with({{"GPUHARNESS_PROFILE", "on"}});
  facts.default_timeout = "1500";
  facts.command_line.unknown_option = "-S";
  EXPECT_EQ(plan_run(facts).at("ENV{GPUHARNESS_INTERNAL_CTEST_TIMEOUT}"), "");
  EXPECT_FALSE(plan_sets(facts, "default_timeout"));
}

TEST(RunPlan, SetsAValueThatLooksLikeAKeyword) {
  EXPECT_EQ(code_of(RunPlan{{"ENV{A}", "1"}, {"b", "PARENT_SCOPE"}}),
            "set( \"ENV{A}\" \"1\")\nstring( \"CONCAT\" \"b\" \"PARENT_SCOPE\")\n");
}

}  // namespace
}  // namespace gpuharness::ctest
