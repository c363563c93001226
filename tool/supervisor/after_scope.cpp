#include "tool/supervisor/after_scope.hpp"

#include <unistd.h>

#include <algorithm>

#include "common/protocol/refusal_log.hpp"
#include "tool/replay/capsules/saved_capsule.hpp"
#include "tool/replay/pass.hpp"
#include "tool/replay/shaken/shaken_failure.hpp"
#include "tool/replay/values/wrong_value.hpp"
#include "tool/report/terminal.hpp"
#include "tool/support/signals.hpp"

namespace gpuharness::supervisor {
namespace {

/// The check for an interrupt comes last, because it is a system call and most cases need no
/// replay.
bool should_replay(const replay::Diagnosis& diagnosis, const RunState& run) {
  return !diagnosis.attempt.result.is_setup && !run.in_mpi_job &&
         replay::any_pass_applies(diagnosis) && !support::interrupted();
}

/// Gives the reason if the pass may not run.
std::optional<std::string> draw_on_quota(const replay::Quota& quota, replay::Diagnosis& diagnosis,
                                         RunState& run) {
  const auto refusal = [&](const std::string& reason) {
    return reason + "; run " + report::command_for(quota.command, diagnosis.attempt);
  };
  diagnosis.time_limit = run.deadlines.allowance(diagnosis.settings.replay_limit);
  if (diagnosis.time_limit < quota.least_time) return refusal("there is no time for a replay");
  if (!run.replay_quota.take(quota.name, diagnosis.settings.replays)) {
    return refusal("GPUHARNESS_REPLAYS allows no more replays");
  }
  return std::nullopt;
}

void run_within_quota(replay::Diagnosis& diagnosis, RunState& run) {
  replay::run_passes(diagnosis, [&](const replay::Quota& quota, replay::Diagnosis& asking) {
    return draw_on_quota(quota, asking, run);
  });
}

/// One failure more than GPUHARNESS_REPLAYS allows is kept, so that the user hears of that limit.
void keep_if_unexplained(const results::JudgedScope& scope, const settings::Settings& settings,
                         RunState& run) {
  const results::Result& result = scope.attempt.result;
  if (!result.went_wrong() || !scope.saved || settings.replays == 0 ||
      run.unexplained.size() > settings.replays)
    return;
  const bool awaits_tracing = settings.profiling() && replay::awaits_explanation(result);
  if (!awaits_tracing && !replay::awaits_reduction(result) &&
      !replay::awaits_capsule(result, settings))
    return;
  const auto is_same_case = [&](const auto& kept) {
    return kept.result.ref.name == result.ref.name;
  };
  if (std::none_of(run.unexplained.begin(), run.unexplained.end(), is_same_case))
    run.unexplained.push_back(scope.attempt);
}

}  // namespace

void save_or_complain(results::Attempt& attempt, RunState& run) {
  try {
    attempt.save();
  } catch (const std::exception& error) {
    run.console.report_problem_once(error.what());
  }
}

void replay_and_judge(results::JudgedScope& scope, const settings::Settings& settings,
                      RunState& run) {
  replay::Diagnosis diagnosis{.occasion = replay::Occasion::before_verdict,
                              .attempt = scope.attempt,
                              .settings = settings,
                              .scope = &scope};
  if (should_replay(diagnosis, run)) run_within_quota(diagnosis, run);
  if (auto& fault = scope.attempt.result.fault; fault && run.in_mpi_job && scope.saved) {
    fault->replay = "a rank of an MPI job is not replayed alone";
    diagnosis.result_changed = true;
  }
  if (!diagnosis.result_changed) return;

  scope.apply_verdict();
  if (scope.saved) save_or_complain(scope.attempt, run);
}

void report_result(const results::JudgedScope& scope, RunState& run) {
  run.console.report(scope);
  if (scope.saved) run.bytes_written += scope.artifact_bytes;
  if (scope.saved)
    protocol::tell_gate_of_result(scope.attempt.result.ref.name, scope.attempt.folder);
  if (run.on_result) run.on_result(scope.attempt.result);
}

void replay_after_verdict(results::JudgedScope& scope, const settings::Settings& settings,
                          RunState& run, bool debugged_live) {
  replay::Diagnosis diagnosis{.occasion = replay::Occasion::after_verdict,
                              .attempt = scope.attempt,
                              .settings = settings,
                              .scope = &scope,
                              .debugged_live = debugged_live};
  if (should_replay(diagnosis, run)) replay::run_passes(diagnosis);
  if (diagnosis.result_changed && scope.saved) save_or_complain(scope.attempt, run);
  keep_if_unexplained(scope, settings, run);
}

void explain_failures(RunState& run) {
  for (results::Attempt& attempt : run.unexplained) {
    replay::Diagnosis diagnosis{replay::Occasion::after_program, attempt, *run.settings};
    if (!should_replay(diagnosis, run)) continue;
    run_within_quota(diagnosis, run);
    for (const auto& finding : diagnosis.findings_to_print)
      os::say(STDOUT_FILENO, report::finding_line(finding));
    for (const auto& remark : diagnosis.remarks) {
      os::say(STDOUT_FILENO, os::shorten(attempt.result.ref.name, 200) + ": " + remark);
      attempt.result.capture.notes.push_back(remark);
    }
    save_or_complain(attempt, run);
  }
}

}  // namespace gpuharness::supervisor
