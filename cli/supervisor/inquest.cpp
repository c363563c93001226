#include "cli/supervisor/inquest.hpp"

#include "debughooks/triage.hpp"
#include "harness/os/signals.hpp"
#include "harness/report/terminal.hpp"

namespace gpuharness::cli {
namespace {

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
  try {
    attempt.save();
  } catch (const std::exception& error) {
    run.console.trouble(error.what());
  }
}

}  // namespace

void hold_inquest(artifacts::Recorded& recorded, const debughooks::LiveSession& live,
                  const config::Settings& settings, RunState& run) {
  auto& attempt = recorded.attempt;
  const auto& fault = attempt.result.fault;
  const bool replayable = !attempt.result.is_setup && !os::interrupted();
  if (replayable && fault && !fault->gpu_idle && recorded.saved)
    replay_if_allowed(attempt, settings, run);
  run.console.report(recorded);
  if (run.on_result) run.on_result(attempt.result);
  debughooks::save_transcript(attempt, live.transcript);
  if (replayable && settings.debug != config::Debug::off &&
      (fault || (recorded.armed && !live.settled))) {
    debughooks::debug_replay(attempt, {}, settings);
  }
}

}  // namespace gpuharness::cli
