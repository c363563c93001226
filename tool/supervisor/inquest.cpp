#include "tool/supervisor/inquest.hpp"

#include "tool/replay/leak_check.hpp"
#include "tool/replay/triage.hpp"

#include "tool/report/terminal.hpp"
#include "tool/support/signals.hpp"

namespace gpuharness::supervisor {
namespace {

void save_again(results::Attempt& attempt, RunState& run) {
  try {
    attempt.save();
  } catch (const std::exception& error) {
    run.console.trouble(error.what());
  }
}

void check_for_leak(results::Recorded& recorded, settings::Settings settings, RunState& run) {
  results::Result& result = recorded.attempt.result;
  analysis::Finding leak = *recorded.suspected_leak;
  settings.replay_limit = run.deadlines.allowance(settings.replay_limit);
  const auto leaked =
      run.leak_checks.take(settings) ? replay::leak_of_second_run(result, settings) : std::nullopt;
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

void replay_if_allowed(results::Attempt& attempt, settings::Settings settings, RunState& run) {
  settings.replay_limit = run.deadlines.allowance(settings.replay_limit);
  const char* obstacle = nullptr;
  if (settings.replay_limit < os::Seconds(attempt.result.fault->is_hang() ? 3 : 1)) {
    obstacle = "there is no time for a replay";
  } else if (!run.replays.take(settings)) {
    obstacle = "GPUHARNESS_REPLAYS allows no more replays";
  }
  if (obstacle == nullptr) return replay::triage(attempt, settings);
  attempt.result.fault->replay = obstacle + ("; run " + report::command_for("triage", attempt));
  save_again(attempt, run);
}

}  // namespace

void hold_inquest(results::Recorded& recorded, const replay::LiveSession& live,
                  const settings::Settings& settings, RunState& run) {
  auto& attempt = recorded.attempt;
  const auto& fault = attempt.result.fault;
  const bool replayable = !attempt.result.is_setup && !support::interrupted() && !run.in_mpi_job;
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
  replay::save_transcript(attempt, live.transcript);
  if (replayable && settings.debug != settings::Debug::off &&
      (fault || (recorded.armed && !live.settled))) {
    replay::debug_replay(attempt, {}, settings);
  }
}

}  // namespace gpuharness::supervisor
