#pragma once

#include "tool/supervisor/run_state.hpp"

/// What the supervisor does with a scope that has come out of the pipeline, in this order.
namespace gpuharness::supervisor {

/// Runs the replay passes that may add to the result, within the run's quotas and deadlines. If
/// they do add to it, the scope is judged again and its saved result is replaced.
void replay_and_judge(results::JudgedScope& scope, const settings::Settings& settings,
                      RunState& run);

/// Prints the final result, and counts it towards the run.
void report_result(const results::JudgedScope& scope, RunState& run);

/// Runs the replay passes that should follow the printed verdict, because they may wait for the
/// user. `debugged_live` says that the case has had its chance of a debugger while it ran.
void replay_after_verdict(results::JudgedScope& scope, const settings::Settings& settings,
                          RunState& run, bool debugged_live);

/// Traces the values that the run's failed assertions rejected. Call it once the last test process
/// has ended.
void explain_failures(RunState& run);

/// Writes a result again. An error is reported, and goes no further.
void save_or_complain(results::Attempt& attempt, RunState& run);

}  // namespace gpuharness::supervisor
