#include "tool/supervisor/inquest.hpp"

#include "tool/replay/leak_check.hpp"
#include "tool/replay/triage.hpp"

#include "common/os/signals.hpp"
#include "tool/report/terminal.hpp"

namespace gpuharness::cli {
namespace {

void save_again(artifacts::Attempt& attempt, RunState& run) {
  try {
    attempt.save();
  } catch (const std::exception& error) {
    run.console.trouble(error.what());
  }
}

void check_for_leak(artifacts::Recorded& recorded, config::Settings settings, RunState& run) {
  artifacts::Result& result = recorded.attempt.result;
  analysis::Finding leak = *recorded.suspected_leak;
  settings.replay_limit = run.deadlines.allowance(settings.replay_limit);
  const auto leaked = run.leak_checks.take(settings)
                          ? debughooks::leak_of_second_run(result, settings)
                          : std::nullopt;
  if (!leaked) {
    result.capture.notes.push_back(
        std::to_string(leak.bytes) +
        " bytes stay allocated, and no replay could tell whether that is a leak");
  } else if (leaked->bytes > 0) {
    leak.bytes = leaked->bytes;
    leak.message = analysis::leak_message(leaked->bytes, leaked->allocations);
    recorded.add_finding(leak, settings.rules);
  }
  if (recorded.saved) save_again(recorded.attempt, run);
}

void replay_if_allowed(artifacts::Attempt& attempt, config::Settings settings, RunState& run) {
  settings.replay_limit = run.deadlines.allowance(settings.replay_limit);
  const char* obstacle = nullptr;
  if (settings.replay_limit < os::Seconds(attempt.result.fault->is_hang() ? 3 : 1)) {
    obstacle = "there is no time for a replay";
  } else if (!run.replays.take(settings)) {
    obstacle = "GPUHARNESS_REPLAYS allows no more replays";
  }
  if (obstacle == nullptr) return debughooks::triage(attempt, settings);
  attempt.result.fault->replay = obstacle + ("; run " + report::command_for("triage", attempt));
  save_again(attempt, run);
}

}  // namespace

void hold_inquest(artifacts::Recorded& recorded, const debughooks::LiveSession& live,
                  const config::Settings& settings, RunState& run) {
  auto& attempt = recorded.attempt;
  const auto& fault = attempt.result.fault;
  const bool replayable = !attempt.result.is_setup && !os::interrupted() && !run.in_mpi_job;
  if (fault && run.in_mpi_job && recorded.saved) {
    attempt.result.fault->replay = "a rank of an MPI job is not replayed alone";
    save_again(attempt, run);
  }
  if (replayable && fault && !fault->gpu_idle && recorded.saved)
    replay_if_allowed(attempt, settings, run);
  if (replayable && recorded.suspected_leak) check_for_leak(recorded, settings, run);
  run.console.report(recorded);
  if (recorded.saved) run.bytes_written += recorded.bytes;
  if (run.on_result) run.on_result(attempt.result);
  debughooks::save_transcript(attempt, live.transcript);
  if (replayable && settings.debug != config::Debug::off &&
      (fault || (recorded.armed && !live.settled))) {
    debughooks::debug_replay(attempt, {}, settings);
  }
}

}  // namespace gpuharness::cli
