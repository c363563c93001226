// `gpuharness debug` replays a stored case or a capsule under cuda-gdb, and stops inside a kernel.

#include "tool/commands/commands.hpp"
#include "tool/commands/replay_consent.hpp"
#include "tool/replay/capsules/capsule_debugging.hpp"
#include "tool/replay/pass.hpp"
#include "tool/replay/release_check.hpp"
#include "tool/support/pattern.hpp"
#include "tool/support/signals.hpp"

namespace gpuharness::commands {

int debug(const CaseArgument& which, const debugger::StopOptions& stop, const std::string& script) {
  os::Variables settings_text = settings::gather();
  if (!script.empty()) settings_text["GPUHARNESS_DEBUG_SCRIPT"] = script;
  settings::Settings settings = settings::parse(settings_text);
  // A malformed expression throws here, and not only after a replay that may take minutes.
  if (stop.kernel) const support::Pattern checked(*stop.kernel);
  if (which.is_capsule(stop.any())) {
    support::hold_signals();
    return replay::debug_capsule(results::OpenedCapsule(which.text), settings) ? 0 : 1;
  }

  results::Attempt attempt = which.find_to_replay();
  settings.inherit_helper_kernels(attempt.result.invocation.environment);
  const support::PathMap moved = replay::show_and_confirm(attempt, consent_of(which)).moved;
  support::hold_signals();
  replay::require_same_release(attempt.result);
  replay::Diagnosis diagnosis{
      .occasion = replay::Occasion::debug, .attempt = attempt, .settings = settings, .stop = stop};
  diagnosis.moved_folders = moved;
  replay::run_passes(diagnosis);
  return diagnosis.answered ? 0 : 1;
}

}  // namespace gpuharness::commands
