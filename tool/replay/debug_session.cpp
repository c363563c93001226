#include "tool/replay/debug_session.hpp"

#include <unistd.h>

#include "tool/debugger/debugger.hpp"
#include "tool/replay/first_bad_kernel.hpp"
#include "tool/replay/triage.hpp"

namespace gpuharness::replay {
namespace {

using Outcome = debugger::Debugger::Outcome;

constexpr const char* no_stop =
    "the debugger was armed, but no kernel stop came; `gpuharness doctor` checks the set-up";

struct Route {
  Reach reach;
  std::uint64_t launch;
  std::string description;
  std::optional<protocol::pass::InterruptKernel> interrupt;

  protocol::Pass pass() const {
    if (interrupt) return *interrupt;
    return protocol::pass::StopAtLaunch{launch, description};
  }
};

Route route_to(const debugger::Stop& stop, Reach reach) {
  return {reach, stop.launch, stop.description};
}

/// It stops at the kernel's entry and not at the fault, because cuda-gdb misses a bad store that is
/// the last instruction of an optimised kernel.
Route route_to_fault(const Replayer& replayer, const analysis::Fault& fault) {
  const ReplayResult stepped = step_to_fault(replayer);
  if (!stepped.scope || !stepped.scope->fault || stepped.scope->fault->launch == 0) {
    throw std::runtime_error(
        "no launch faulted in the replay; `gpuharness debug` with --launch N "
        "or --kernel REGEX stops in a candidate");
  }
  std::string why = "the one that faults with " + fault.error;
  if (fault.line != 0) why += " at " + fault.file + ":" + std::to_string(fault.line);
  why +=
      "\n`continue` runs to the fault. cuda-gdb misses a bad store at the very end of an "
      "optimised kernel: use `autostep` on that line, or build with nvcc -G";
  return route_to(
      debugger::stop_in(*stepped.scope, stepped.names, stepped.scope->fault->launch, why),
      stepped.reach);
}

Route route_to_hang(const results::Result& original) {
  if (original.fault->gpu_idle) {
    throw std::runtime_error("the case hung on the host, so there is no kernel to stop in");
  }
  const auto interrupt = plan_for_hang(original);
  return {Reach::alone, interrupt.launch, describe_hang(original), interrupt};
}

/// The rehearsal would hang too, so it is ended at the last launch that the case is known to make.
Route route_into_hung_case(const Replayer& replayer, const results::Result& original,
                           const debugger::StopWish& wish) {
  const ReplayResult rehearsal = replayer.run(
      Reach::alone, protocol::pass::InterruptKernel{original.totals.launches, 0.01, false});
  if (!rehearsal.scope) throw std::runtime_error("the replay did not reach the case");
  return route_to(debugger::choose_stop(*rehearsal.scope, rehearsal.names, wish), Reach::alone);
}

bool same_outcome(const results::Result& original, const ReplayResult& rehearsal) {
  if (!rehearsal.scope) return false;
  if (original.went_wrong()) return rehearsal.needs_attention();
  return rehearsal.scope->tally.launches == original.totals.launches;
}

/// A run without the debugger shows whether the failure recurs, and at which launch.
Route find_route(const Replayer& replayer, const results::Result& original,
                 const debugger::StopWish& wish) {
  if (original.fault && !wish.explicit_launch()) {
    return original.fault->is_hang() ? route_to_hang(original)
                                     : route_to_fault(replayer, *original.fault);
  }
  if (original.status == journal::Status::hung)
    return route_into_hung_case(replayer, original, wish);
  const ReplayResult rehearsal =
      replayer.reproduce([&](const ReplayResult& tried) { return same_outcome(original, tried); });
  if (!rehearsal.scope) {
    throw std::runtime_error("the replay did not reach the case (" +
                             (rehearsal.exit ? rehearsal.exit->describe() : "out of time") +
                             "); it printed:\n" + os::shorten(rehearsal.output, 2000));
  }
  const bool widened = rehearsal.reach == Reach::original_order;
  if (const auto* finding = first_bad_kernel(original);
      finding != nullptr && !wish.explicit_launch()) {
    const std::string why = "the one that triage found (" + finding->rule + ")";
    return route_to(debugger::stop_in(*rehearsal.scope, rehearsal.names, finding->launch, why),
                    rehearsal.reach);
  }
  if (!rehearsal.needs_attention() && !wish.explicit_launch()) {
    const std::string news = !original.went_wrong() ? "the case passes"
                             : widened ? "the failure did not recur, alone or in the original order"
                                       : "the failure did not recur";
    throw std::runtime_error(news +
                             "; `gpuharness debug` with --launch N or --kernel REGEX stops "
                             "in it anyway");
  }
  Route route =
      route_to(debugger::choose_stop(*rehearsal.scope, rehearsal.names, wish), rehearsal.reach);
  if (!same_outcome(original, rehearsal)) {
    route.description += "\nthe case does not go as it did in the recorded run";
  } else if (widened) {
    route.description += "\nit needs the cases before it, so they ran in the original order";
  }
  return route;
}

bool replay_for_ide(const Replayer& replayer, const Route& route) {
  const protocol::pass::StopAtLaunch pause{route.launch, route.description, true};
  return support::Child(replayer.command(route.reach, pause)).wait(std::nullopt).has_value();
}

Outcome launch(debugger::Debugger& debugger, const Replayer& replayer, const Route& route) {
  const Outcome outcome =
      debugger.launch(replayer.command(route.reach, route.pass()), route.pass(), route.description);
  // A hang has had no rehearsal to show whether it needs the earlier cases.
  const bool widen = outcome != Outcome::stopped && route.interrupt &&
                     route.reach == Reach::alone && replayer.can_widen();
  return widen ? debugger.launch(replayer.command(Reach::original_order, route.pass()),
                                 route.pass(), route.description)
               : outcome;
}

}  // namespace

LiveSession debug_live(pid_t pid, const protocol::StopRequest& request,
                       const settings::Settings& settings) {
  try {
    debugger::Debugger debugger(settings);
    debugger.say("attaching cuda-gdb to the live process " + std::to_string(pid));
    const Outcome outcome = debugger.attach(pid, request.ready_address, request.description);
    os::write_all(STDOUT_FILENO, debugger.transcript());
    if (outcome == Outcome::no_stop) debugger.say(no_stop);
    if (outcome == Outcome::not_reached) {
      debugger.say(
          "the attach was denied (see /proc/sys/kernel/yama/ptrace_scope); the case will "
          "be replayed under cuda-gdb instead");
    }
    return {outcome != Outcome::not_reached, debugger.transcript()};
  } catch (const std::exception& error) {
    os::say(STDOUT_FILENO, std::string("no debugger: ") + error.what());
    return {.settled = true};
  }
}

bool debug_replay(const results::Attempt& attempt, const debugger::StopWish& wish,
                  const settings::Settings& settings) {
  std::optional<debugger::Debugger> debugger;
  try {
    if (settings.debug != settings::Debug::wait) debugger.emplace(settings);
    const Replayer replayer(attempt.result, settings);
    if (debugger) debugger->say("replaying " + attempt.result.ref.name + " for cuda-gdb");
    const Route route = find_route(replayer, attempt.result, wish);
    if (!debugger) return replay_for_ide(replayer, route);

    const Outcome outcome = launch(*debugger, replayer, route);
    os::write_all(STDOUT_FILENO, debugger->transcript());
    if (outcome == Outcome::no_stop) debugger->say(no_stop);
    if (outcome == Outcome::not_reached) {
      debugger->say("no kernel stop came: under cuda-gdb the program did not get as far as " +
                    route.description);
    }
    save_transcript(attempt, debugger->transcript());
    return outcome == Outcome::stopped;
  } catch (const std::exception& error) {
    const std::string message = std::string("no debugger: ") + error.what();
    if (debugger) {
      debugger->say(message);
    } else {
      os::say(STDOUT_FILENO, message);
    }
    return false;
  }
}

void save_transcript(const results::Attempt& attempt, const std::string& transcript) {
  if (transcript.empty()) return;
  try {
    os::Path file = attempt.folder / "debugger.txt";
    for (int n = 2; exists(file); ++n)
      file.replace_filename("debugger-" + std::to_string(n) + ".txt");
    os::write_file(file, transcript);
    os::say(STDOUT_FILENO, "transcript: " + file.string());
  } catch (const std::exception& error) {
    os::say(STDERR_FILENO, error.what());
  }
}

}  // namespace gpuharness::replay
