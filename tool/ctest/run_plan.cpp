#include "tool/ctest/run_plan.hpp"

#include <algorithm>

#include "common/protocol/ctest_variables.hpp"
#include "common/protocol/variables.hpp"
#include "tool/ctest/gate/gate_plan.hpp"
#include "tool/ctest/obstacles.hpp"
#include "tool/ctest/run_record.hpp"

namespace gpuharness::ctest {
namespace {

/// At its timeout CTest kills a test, and any debugger that is open on it. So a program that may
/// open one gets this timeout instead, and its supervisor enforces the real one.
constexpr const char* lifted_timeout_seconds = "1000000";

std::string environment_variable(const std::string& name) { return "ENV{" + name + "}"; }

/// Returns whether every timeout is known, and it is the same to CTest who keeps them.
bool may_keep_timeouts(const CommandLine& line) {
  return line.unknown_option.empty() && !line.repeats_after_timeout;
}

/// With HANG_SECONDS=off the supervisor keeps no timeout. A person at a debugger can end a hang,
/// but a run with a debugger script would wait for ever.
bool lifts_timeouts(const Program& program) {
  if (program.settings.debug == settings::Debug::off) return false;
  return program.settings.hang_from_ctest || !program.has_debug_script;
}

/// Memory is measured when GPUs are shared. It is also measured in a serial run that is profiled
/// anyway, because each test then has the GPU to itself.
bool measures_memory(const Program& program, const RunFacts& facts) {
  if (!program.settings.share_gpus) return false;
  if (!facts.gpus.ids.empty()) return true;
  return program.settings.profiling() && !facts.command_line.may_be_parallel;
}

/// Returns the claim as a CMake list of property names and values.
std::string property_list(const Claim& claim) {
  os::Strings properties;
  if (!claim.resource_groups.empty()) properties = {"RESOURCE_GROUPS", claim.resource_groups};
  if (!claim.environment.empty()) {
    properties.insert(properties.end(), {"ENVIRONMENT", claim.environment});
  }
  return cmake_list(properties);
}

/// Returns whether the tests of any program need the wrappers.
bool plan_programs(const RunFacts& facts, const std::vector<Batch>& batches, RunPlan& plan) {
  bool wraps = false;
  for (const Program& program : facts.programs) {
    const std::string& path = program.path;
    const bool measured = measures_memory(program, facts);
    const bool supervised = program.settings.supervised();
    if (measured) plan["_gpuharness_is_measured_" + path] = "TRUE";
    if (program.settings.measure_alone) plan["_gpuharness_starts_alone_" + path] = "TRUE";
    if (lifts_timeouts(program)) {
      plan["_gpuharness_lifted_timeout_" + path] = lifted_timeout_seconds;
    }
    if (supervised && !facts.command_line.only_lists) {
      plan["_gpuharness_wants_notices_" + path] = "TRUE";
    }
    // A supervised program needs the wrappers in any case, to be told the timeouts of its tests.
    // The summary needs them to know which tests are those of attached programs.
    if (measured || supervised || is_summarised(facts) ||
        std::ranges::count(batches, path, &Batch::program) > 0) {
      plan["_gpuharness_is_wrapped_" + path] = "TRUE";
      wraps = true;
    }
  }
  return wraps;
}

void plan_timeouts(const RunFacts& facts, RunPlan& plan, os::Strings& notices) {
  const CommandLine& line = facts.command_line;
  const bool is_default_kept = may_keep_timeouts(line);
  // Every test inherits the default. The wrappers override it for a test that has its own timeout.
  plan[environment_variable(protocol::ctest_timeout_variable)] =
      is_default_kept ? facts.default_timeout : "";
  if (is_default_kept) plan["_gpuharness_default_timeout"] = facts.default_timeout;
  if (!line.repeats_after_timeout) {
    plan["_gpuharness_timeout_variable"] = protocol::ctest_timeout_variable;
  }
  for (const auto& name : properties_understood_by_hooks()) {
    // timeouts.cmake looks at the values of these.
    if (name == "TIMEOUT" || name.starts_with("ENVIRONMENT")) continue;
    plan["_gpuharness_is_harmless_" + name] = "TRUE";
  }
  plan["_gpuharness_skip_code_variable"] = protocol::skip_code_variable;
  plan[std::string("_gpuharness_is_harmless_SKIP_REGULAR_EXPRESSION=") + gtest_skip_pattern] =
      "TRUE";

  if (is_default_kept || std::ranges::none_of(facts.programs, &Program::is_supervised)) return;
  notices.push_back(line.repeats_after_timeout
                        ? "Every timeout is left to CTest because of --repeat after-timeout."
                        : "The timeout of tests without a TIMEOUT is left to CTest because of " +
                              line.unknown_option + ".");
}

void plan_claims(const RunFacts& facts, RunPlan& plan) {
  plan["_gpuharness_need_variable"] = protocol::memory_need_variable;
  plan["_gpuharness_unmeasured_claim"] = property_list(claim_for(std::nullopt, facts.gpus));
  for (const auto& [key, need] : facts.needs) {
    plan["_gpuharness_claim_" + key] = property_list(claim_for(need, facts.gpus));
  }
}

void plan_batching(const RunFacts& facts, const std::vector<Batch>& batches, RunPlan& plan) {
  plan["_gpuharness_include"] = facts.command_line.include;
  plan["_gpuharness_exclude"] = facts.command_line.exclude;
  for (std::size_t index = 0; index < batches.size(); ++index) {
    const std::string number = std::to_string(index);
    plan["_gpuharness_batch_program_" + number] = batches[index].command.front();
    plan["_gpuharness_batch_code_" + number] = registration_code(batches[index]);
    plan["_gpuharness_begins_batch_" + batches[index].tests.front()] = "TRUE";
    for (const auto& test : batches[index].tests) plan["_gpuharness_batch_of_" + test] = number;
  }
}

/// A listing gets no notice, because its reader may take standard error for a part of the JSON.
void plan_notices(const RunFacts& facts, os::Strings notices, RunPlan& plan) {
  if (notices.empty() || facts.command_line.only_lists) return;
  for (std::string& notice : notices) notice = "[gpuharness] " + os::printable(notice);
  plan["_gpuharness_notice"] = os::join(notices, "\n");
}

}  // namespace

RunPlan plan_run(const RunFacts& facts, const BatchPlan& batch_plan) {
  RunPlan plan;
  plan[environment_variable(settings::CtestRun::id_variable)] = facts.run.id;
  plan[environment_variable(settings::CtestRun::folder_variable)] = facts.run.folder;
  if (!facts.gpus.ids.empty()) {
    plan["CTEST_RESOURCE_SPEC_FILE"] = facts.resource_file;
    // A gate changes the test's command, and may take over its timeout.
    plan_gates(!facts.command_line.checks_memory && may_keep_timeouts(facts.command_line), plan);
  }

  const std::vector<Batch>& batches = batch_plan.batches;
  os::Strings notices = batch_plan.notices;
  if (plan_programs(facts, batches, plan)) {
    plan["_gpuharness_wraps"] = "TRUE";
    if (facts.runs_only_matching_tests) plan["_gpuharness_runs_only_included"] = "TRUE";
    plan["_gpuharness_notes"] = facts.run.notes();
    if (is_summarised(facts)) {
      plan["_gpuharness_attached_tests"] = facts.run.notes() / attached_tests_file;
      plan["_gpuharness_test_variable"] = settings::CtestRun::test_variable;
    }
    plan_timeouts(facts, plan, notices);
    plan_claims(facts, plan);
    plan_batching(facts, batches, plan);
  }
  plan_notices(facts, notices, plan);
  return plan;
}

}  // namespace gpuharness::ctest
