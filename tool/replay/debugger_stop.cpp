// Replays a case under cuda-gdb, or for an IDE to attach to, and stops inside a kernel. This pass
// serves `gpuharness debug`, and GPUHARNESS_DEBUG for a case that could not be stopped while it
// ran. It says what happened, whatever that was, and does not throw.

#include <unistd.h>

#include <utility>

#include "tool/debugger/debugger.hpp"
#include "tool/replay/live_debugging.hpp"
#include "tool/replay/pass.hpp"
#include "tool/replay/stop_plan.hpp"
#include "tool/support/signals.hpp"

namespace gpuharness::replay {
namespace {

/// An IDE stops at the kernel's entry, and the user must go the rest of the way.
std::string advice_for_ide(const debugger::Destination& destination) {
  if (destination.line == 0) return {};
  return "\nat the kernel's entry, set a breakpoint on " + destination.file + ":" +
         std::to_string(destination.line) +
         (destination.thread ? " for " + destination.thread->text() : "");
}

/// Returns whether the replay ran to its end.
bool replay_for_ide(const Diagnosis& diagnosis) {
  const Replayer replayer(diagnosis.attempt.result, diagnosis.settings, diagnosis.time_limit);
  os::say(STDOUT_FILENO, "replaying " + diagnosis.attempt.result.ref.name + " for an IDE");
  const StopPlan plan = plan_stop(replayer, diagnosis);
  const protocol::pass::StopAtLaunch pause{
      .launch = plan.stop.launch,
      .description = plan.stop.description + advice_for_ide(plan.stop.destination),
      .for_ide = true};
  return support::Child(replayer.command(plan.selection, pause)).wait(std::nullopt).has_value();
}

debugger::SessionEnd follow_plan(debugger::Debugger& gdb, const Replayer& replayer, StopPlan plan,
                                 os::Seconds seek_limit) {
  const auto launch = [&] {
    const protocol::Pass pass = plan.pass(gdb.arguments_file(), seek_limit);
    return gdb.launch(replayer.command(plan.selection, pass), pass, plan.stop.description,
                      plan.stop.destination);
  };
  debugger::SessionEnd end = launch();
  const auto has_missed = [&] {
    return end == debugger::SessionEnd::destination_missed && !support::interrupted();
  };
  // When cuda-gdb stalls on a shared GPU, the heartbeat that frees it can let the thread pass.
  if (const auto& thread = plan.stop.destination.thread; thread && has_missed()) {
    gdb.say("cuda-gdb did not catch " + thread->text() + " at the store; searching once more");
    end = launch();
  }
  while (has_missed()) {
    plan.stop.destination = plan.stop.destination.fallback();
    end = launch();
  }
  if (end == debugger::SessionEnd::stopped_in_kernel) return end;
  // A hang has had no trial replay to show whether it needs the earlier cases.
  const bool try_original_order = plan.interrupt && replayer.has_earlier_cases();
  if (!try_original_order) return end;
  replayer.announce_earlier_cases();
  plan.selection = Selection::original_order;
  return launch();
}

/// Returns whether cuda-gdb stopped in a kernel, and any script ran through.
bool replay_under_gdb(debugger::Debugger& gdb, const Diagnosis& diagnosis) {
  const results::Result& result = diagnosis.attempt.result;
  const Replayer replayer(result, diagnosis.settings, diagnosis.time_limit);
  gdb.say("replaying " + result.ref.name + " for cuda-gdb");
  gdb.look_for_sources_in(diagnosis.moved_folders);
  const StopPlan plan = plan_stop(replayer, diagnosis);
  const debugger::SessionEnd end = follow_plan(gdb, replayer, plan, diagnosis.settings.wait);

  os::write_all(STDOUT_FILENO, gdb.transcript());
  if (end == debugger::SessionEnd::no_kernel_stop) gdb.say(no_kernel_stop_message);
  if (end == debugger::SessionEnd::launch_not_reached) {
    gdb.say("no kernel stop came: under cuda-gdb the program did not get as far as " +
            plan.stop.description);
  }
  save_transcript(diagnosis.attempt, gdb.transcript());
  if (gdb.script_failed()) gdb.say(gdb.script_failure_message());
  return end == debugger::SessionEnd::stopped_in_kernel && !gdb.script_failed();
}

class DebuggerStop : public ReplayPass {
 public:
  bool applies(const Diagnosis& diagnosis) const override {
    return needs_debugger_replay(diagnosis);
  }

  void run(Diagnosis& diagnosis) const override {
    // An earlier pass may have failed to find the store, and has said why.
    os::say(STDOUT_FILENO, os::join(std::exchange(diagnosis.remarks, {}), "\n"));
    std::optional<debugger::Debugger> gdb;
    try {
      if (diagnosis.settings.debug == settings::Debug::wait) {
        diagnosis.answered = replay_for_ide(diagnosis);
      } else {
        diagnosis.answered = replay_under_gdb(gdb.emplace(diagnosis.settings), diagnosis);
      }
    } catch (const std::exception& error) {
      const std::string message = std::string("no debugger: ") + error.what();
      if (gdb) {
        gdb->say(message);
      } else {
        os::say(STDOUT_FILENO, message);
      }
    }
  }
};

const Registration<DebuggerStop> debugger_stop(70);

}  // namespace
}  // namespace gpuharness::replay
