#include "tool/ctest/run_facts.hpp"

#include <algorithm>
#include <chrono>

#include "tool/ctest/batch_plan.hpp"
#include "tool/ctest/project.hpp"
#include "tool/ctest/selection.hpp"
#include "tool/support/probe.hpp"
#include "tool/support/process.hpp"

namespace gpuharness::ctest {
namespace {

bool should_share_gpus(const CommandLine& command_line, const ProjectFolders& folders) {
  if (!command_line.may_be_parallel || command_line.only_lists || command_line.runs_script) {
    return false;
  }
  // The resource file serves all programs, so the default of one program cannot turn it off.
  const auto settings = settings::parse(settings::gather(), settings::BadValues::ignore);
  return settings.share_gpus && !has_own_resources(command_line, folders);
}

/// The CUDA driver is asked in a child with a time limit, because it can hang.
GpuPool probe_gpus() {
  const os::Path probe = support::probe_program();
  const os::ScratchDir scratch;
  const os::Path log = scratch.path() / "log";
  const auto exit = support::run_logged({probe, {probe, "resources"}}, log, os::Seconds(60));
  if (!exit || !exit->ok()) return {};
  GpuPool pool = parse_gpu_pool(os::read_file(log));
  pool.visible = os::env("CUDA_VISIBLE_DEVICES").value_or("");
  return pool;
}

std::map<std::string, protocol::MemoryNeed> read_needs(const os::Path& folder) {
  std::map<std::string, protocol::MemoryNeed> needs;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(folder, missing)) {
    if (!entry.is_regular_file(missing)) continue;
    const auto need = protocol::MemoryNeed::parse(os::read_tail(entry.path(), 200));
    if (need) needs[entry.path().filename()] = *need;
  }
  return needs;
}

void offer_gpus(RunFacts& facts) {
  try {
    facts.gpus = probe_gpus();
    if (facts.gpus.ids.empty()) return;
    facts.resource_file = facts.run.notes() / "resources.json";
    create_directories(facts.run.notes());
    os::write_file(facts.resource_file, resource_file_text(facts.gpus));
    facts.needs = read_needs(facts.run.folder / "needs");
  } catch (const std::exception&) {
    // The probe may not be built, or the disk may be full. The tests can run without sharing.
    facts.gpus = {};
  }
}

}  // namespace

std::string new_run_id() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::to_string(std::chrono::duration_cast<std::chrono::microseconds>(now).count());
}

RunFacts gather_run_facts(pid_t ctest, const os::Path& generated_folder) {
  // While ctest reads its first test file, its working folder is the one that holds the file.
  const os::Path tested = std::filesystem::read_symlink("/proc/" + std::to_string(ctest) + "/cwd");
  const ProjectFolders folders{.tested = tested, .generated = generated_folder};
  RunFacts facts{.run = {new_run_id(), generated_folder},
                 .tested = tested,
                 .command_line = read_command_line(
                     ctest, os::read_file(generated_folder / "source_folder.txt")),
                 .programs = read_programs(generated_folder),
                 .environment = os::all_variables()};
  facts.default_timeout = default_timeout(facts.command_line, folders);
  if (CommandLine& line = facts.command_line; line.reruns_failed) {
    facts.last_failures = read_last_failures(tested);
    // In a rerun CTest disregards -R, and also -E if it comes with -R.
    if (!line.include.empty()) line.include = line.exclude = "";
  }
  if (needs_survey(facts)) {
    facts.survey = run_survey(ctest, folders, facts.command_line, facts.programs);
  }
  if (should_share_gpus(facts.command_line, folders)) offer_gpus(facts);
  if (facts.survey || !facts.gpus.ids.empty() ||
      std::ranges::any_of(facts.programs, &Program::is_supervised))
    facts.runs_only_matching_tests = runs_only_matching_tests(facts.command_line, folders);
  return facts;
}

}  // namespace gpuharness::ctest
