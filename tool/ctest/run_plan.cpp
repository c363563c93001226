#include "tool/ctest/run_plan.hpp"

#include <algorithm>

#include "common/protocol/ctest_variables.hpp"
#include "tool/ctest/cmake_code.hpp"

namespace gpuharness::ctest {
namespace {

/// At its timeout CTest kills a test, and any debugger that is open on it. So a program that may
/// open one gets this timeout instead, and its supervisor enforces the real one.
constexpr const char* lifted_timeout_seconds = "1000000";

std::string environment_variable(const std::string& name) { return "ENV{" + name + "}"; }

bool runs_in_batches(const Program& program, const RunFacts& facts) {
  return program.has_batches && program.settings.allow_batches && facts.can_write;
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

/// Returns the file names of the programs whose tests need the wrappers.
os::Strings plan_programs(const RunFacts& facts, RunPlan& plan) {
  os::Strings wrapped;
  for (const Program& program : facts.programs) {
    const std::string& name = program.file_name;
    const bool measured = measures_memory(program, facts);
    if (measured) plan["_gpuharness_is_measured_" + name] = "TRUE";
    if (program.settings.debug != settings::Debug::off) {
      plan["_gpuharness_lifted_timeout_" + name] = lifted_timeout_seconds;
    }
    // A supervised program needs the wrappers in any case, to be told the timeouts of its tests.
    if (measured || program.settings.supervised() || runs_in_batches(program, facts)) {
      wrapped.push_back(name);
    }
  }
  return wrapped;
}

void plan_timeouts(const RunFacts& facts, RunPlan& plan) {
  // Every test inherits the default. The wrappers override it for a test that has its own timeout.
  plan[environment_variable(protocol::ctest_timeout_variable)] = facts.default_timeout;
  plan["_gpuharness_timeout_variable"] = protocol::ctest_timeout_variable;
}

void plan_claims(const RunFacts& facts, RunPlan& plan) {
  plan["_gpuharness_need_variable"] = protocol::memory_need_variable;
  plan["_gpuharness_unmeasured_claim"] = property_list(claim_for(std::nullopt, facts.gpus));
  for (const auto& [key, need] : facts.needs) {
    plan["_gpuharness_claim_" + key] = property_list(claim_for(need, facts.gpus));
  }
}

void plan_batching(const RunFacts& facts, RunPlan& plan) {
  const auto is_batched = [&](const Program& program) { return runs_in_batches(program, facts); };
  if (std::none_of(facts.programs.begin(), facts.programs.end(), is_batched)) return;
  plan["_gpuharness_calls_file"] = facts.run.folder / ("calls-" + facts.run.id + ".cmake");
  plan["_gpuharness_include"] = facts.command_line.include;
  plan["_gpuharness_exclude"] = facts.command_line.exclude;
  plan["_gpuharness_batch_variable"] = settings::batch_variable;
  plan["_gpuharness_case_timeout_variable"] = protocol::case_timeout_variable;
}

}  // namespace

RunPlan plan_run(const RunFacts& facts) {
  RunPlan plan;
  plan[environment_variable(settings::CtestRun::id_variable)] = facts.run.id;
  plan[environment_variable(settings::CtestRun::folder_variable)] = facts.run.folder;
  if (!facts.gpus.ids.empty()) plan["CTEST_RESOURCE_SPEC_FILE"] = facts.resource_file;

  const os::Strings wrapped = plan_programs(facts, plan);
  if (wrapped.empty()) return plan;
  plan["_gpuharness_programs"] = cmake_list(wrapped);
  plan["_gpuharness_notes"] = facts.run.notes();
  plan_timeouts(facts, plan);
  plan_claims(facts, plan);
  plan_batching(facts, plan);
  return plan;
}

std::string code_of(const RunPlan& plan) {
  std::string code;
  for (const auto& [name, value] : plan) {
    // `set` would take a value such as PARENT_SCOPE for a keyword, but only it can set ENV{NAME}.
    if (name.starts_with("ENV{")) {
      code += code_of(Call{"set", {name, value}});
    } else {
      code += code_of(Call{"string", {"CONCAT", name, value}});
    }
  }
  return code;
}

}  // namespace gpuharness::ctest
