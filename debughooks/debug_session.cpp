#include "debughooks/debug_session.hpp"

#include <unistd.h>

#include "debughooks/debugger.hpp"
#include "debughooks/replay.hpp"

namespace gpuharness::debughooks {
namespace {

using Outcome = Debugger::Outcome;

constexpr const char* no_stop =
    "the debugger was armed, but no kernel stop came; `gpuharness doctor` checks the set-up";

struct Route {
  Reach reach;
  Stop stop;
};

bool same_outcome(const artifacts::Result& original, const Rehearsal& rehearsal) {
  if (!rehearsal.scope) return false;
  if (original.went_wrong()) return rehearsal.eventful();
  return rehearsal.scope->tally.launches == original.totals.launches;
}

/// A run without the debugger shows whether the failure recurs, and at which launch.
Route find_route(const Replayer& replayer, const artifacts::Result& original, const StopWish& wish) {
  const Rehearsal rehearsal =
      replayer.reproduce([&](const Rehearsal& tried) { return same_outcome(original, tried); });
  if (!rehearsal.scope) {
    throw std::runtime_error("the replay did not reach the case (" +
                             (rehearsal.exit ? rehearsal.exit->describe() : "out of time") +
                             "); it printed:\n" + os::shorten(rehearsal.output, 2000));
  }
  const bool widened = rehearsal.reach == Reach::original_order;
  if (!rehearsal.eventful() && !wish.explicit_launch()) {
    const std::string news = !original.went_wrong() ? "the case passes"
                             : widened ? "the failure did not recur, alone or in the original order"
                                       : "the failure did not recur";
    throw std::runtime_error(news + "; `gpuharness debug` with --launch N or --kernel REGEX stops "
                                    "in it anyway");
  }
  Route route{rehearsal.reach, choose_stop(*rehearsal.scope, rehearsal.names, wish)};
  if (!same_outcome(original, rehearsal)) {
    route.stop.description += "\nthe case does not go as it did in the recorded run";
  } else if (widened) {
    route.stop.description += "\nit needs the cases before it, so they ran in the original order";
  }
  return route;
}

bool replay_for_ide(const Replayer& replayer, const Route& route) {
  const protocol::Plan plan{
      .stop_at = route.stop.launch, .for_ide = true, .description = route.stop.description};
  return os::Child(replayer.command(route.reach, plan)).wait(std::nullopt).has_value();
}

}  // namespace

LiveSession debug_live(pid_t pid, const protocol::StopRequest& request,
                       const config::Settings& settings) {
  try {
    Debugger debugger(settings);
    debugger.say("attaching cuda-gdb to the live process " + std::to_string(pid));
    const Outcome outcome = debugger.attach(pid, request.ready_address, request.description);
    if (outcome == Outcome::no_stop) debugger.say(no_stop);
    if (outcome == Outcome::not_reached) {
      debugger.say("the attach was denied (see /proc/sys/kernel/yama/ptrace_scope); the case will "
                   "be replayed under cuda-gdb instead");
    }
    return {outcome != Outcome::not_reached, debugger.transcript()};
  } catch (const std::exception& error) {
    os::say(STDOUT_FILENO, std::string("no debugger: ") + error.what());
    return {.settled = true};
  }
}

bool debug_replay(const artifacts::Attempt& attempt, const StopWish& wish,
                  const config::Settings& settings) {
  std::optional<Debugger> debugger;
  try {
    if (settings.debug != config::Debug::wait) debugger.emplace(settings);
    const Replayer replayer(attempt.result, settings);
    if (debugger) debugger->say("replaying " + attempt.result.ref.name + " for cuda-gdb");
    const Route route = find_route(replayer, attempt.result, wish);
    if (!debugger) return replay_for_ide(replayer, route);

    const Outcome outcome = debugger->launch(
        replayer.command(route.reach, {.stop_at = route.stop.launch}), route.stop.description);
    if (outcome == Outcome::no_stop) debugger->say(no_stop);
    if (outcome == Outcome::not_reached) {
      debugger->say("no kernel stop came: under cuda-gdb the program did not get as far as " +
                    route.stop.description);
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

void save_transcript(const artifacts::Attempt& attempt, const std::string& transcript) {
  if (transcript.empty()) return;
  try {
    os::Path file = attempt.folder / "debugger.txt";
    for (int n = 2; exists(file); ++n) file.replace_filename("debugger-" + std::to_string(n) + ".txt");
    os::write_file(file, transcript);
    os::say(STDOUT_FILENO, "transcript: " + file.string());
  } catch (const std::exception& error) {
    os::say(STDERR_FILENO, error.what());
  }
}

}  // namespace gpuharness::debughooks
