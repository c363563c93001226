#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "tool/frameworks/driver.hpp"
#include "tool/results/leak_suspect.hpp"
#include "tool/supervisor/console.hpp"
#include "tool/supervisor/deadlines.hpp"
#include "tool/supervisor/injection.hpp"
#include "tool/supervisor/progress.hpp"
#include "tool/supervisor/replay_quota.hpp"
#include "tool/supervisor/sanitizing.hpp"
#include "tool/support/orphans.hpp"

namespace gpuharness::supervisor {

/// What the supervisor keeps from one test process of a run to the next.
struct RunState {
  Console console;
  Deadlines deadlines{CtestTimeouts::from_environment()};
  Progress progress;
  ReplayQuota replay_quota = ReplayQuota::of_this_run();
  support::Orphans orphans;
  std::uint64_t bytes_written = 0;
  results::LeakSuspects leak_suspects;  ///< They are replayed once the last process has ended.
  /// The failures that are to be explained at that time too, one for each case.
  std::vector<results::Attempt> unexplained;

  /// CTest takes this exit code to mean that the test is skipped.
  std::optional<std::uint64_t> skip_code =
      os::to_unsigned(os::env(protocol::skip_code_variable).value_or(""));
  bool means_skip(const support::Exit& exit) const {
    return exit.signal == 0 && skip_code == static_cast<std::uint64_t>(exit.code);
  }

  /// These four are known once a process has greeted.
  std::optional<settings::Settings> settings;
  protocol::Invocation invocation;
  const frameworks::Driver* driver = nullptr;
  bool in_mpi_job = false;  ///< A rank cannot run alone, so nothing is replayed or resumed.

  /// The process has handed its cases out to workers, each of which has a supervisor of its own.
  bool has_workers = false;
  /// The process is such a worker, and this is the folder that adapter.h describes.
  std::optional<os::Path> lost_cases = os::env(protocol::lost_cases_variable);
  /// Neither a rank nor a worker can be replaced by a process that the supervisor starts.
  bool may_restart() const { return !in_mpi_job && !lost_cases; }

  /// Whether CTest takes this run's one exit code for the verdicts of several tests.
  bool stands_for_many_tests() const {
    return settings && settings->batch && progress.selected_cases().size() > 1;
  }

  /// The program's library speaks another version of the protocol, so it runs unrecorded.
  bool library_of_other_release = false;

  /// It exists under `gpuharness run`, until the program turns out to be attached.
  std::optional<Injection> injection;
  bool is_injected() const { return injection && injection->has_caller(); }

  /// The description of the adapter, if the program starts CUDA before that adapter runs.
  std::optional<std::string> early_adapter = os::env(protocol::early_adapter_variable);
  bool has_early_preload = false;
  bool needs_preload() const { return early_adapter && !has_early_preload; }

  /// The folder for the link through which every process of the run finds the preloaded library.
  const os::Path& preload_folder() {
    return (preload_folder_if_made ? *preload_folder_if_made : preload_folder_if_made.emplace())
        .path();
  }
  std::optional<os::ScratchDir> preload_folder_if_made;

  /// It exists once a process has greeted with GPUHARNESS_SANITIZE set.
  std::optional<Sanitizing> sanitizing;
  bool needs_sanitizer() const { return settings && settings->sanitizing() && !sanitizing; }

  /// What the last process has asked for, if it was ended at its own request.
  std::optional<protocol::RestartRequest> restart;

  /// The first greeting of a program that runs in two passes. It has the user's own arguments and
  /// settings, which each pass changes.
  std::optional<protocol::Hello> two_pass_greeting;
  protocol::BenchmarkPass benchmark_pass;  ///< What the next process is told about its pass.
  /// If it is set, it is called with each result once that is final.
  std::function<void(const results::Result&)> on_result;
};

}  // namespace gpuharness::supervisor
