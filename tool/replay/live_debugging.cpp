#include "tool/replay/live_debugging.hpp"

#include <unistd.h>

#include "common/protocol/secrets.hpp"
#include "tool/debugger/debugger.hpp"

namespace gpuharness::replay {

LiveSession debug_live(pid_t pid, const protocol::StopRequest& request,
                       const settings::Settings& settings) {
  try {
    debugger::Debugger gdb(settings);
    gdb.say("attaching cuda-gdb to the live process " + std::to_string(pid));
    const auto end = gdb.attach(pid, request);
    os::write_all(STDOUT_FILENO, gdb.transcript());
    if (end == debugger::SessionEnd::no_kernel_stop) gdb.say(no_kernel_stop_message);
    if (gdb.script_failed()) gdb.say(gdb.script_failure_message());
    const bool denied = end == debugger::SessionEnd::launch_not_reached;
    if (denied) {
      gdb.say(
          "the attach was denied (see /proc/sys/kernel/yama/ptrace_scope); the case will "
          "be replayed under cuda-gdb instead");
    }
    return {.makes_replay_needless = !denied, .transcript = gdb.transcript()};
  } catch (const std::exception& error) {
    os::say(STDOUT_FILENO, std::string("no debugger: ") + error.what());
    return {.makes_replay_needless = true};
  }
}

void save_transcript(results::Attempt& attempt, const std::string& transcript) {
  if (transcript.empty() || attempt.folder.empty()) return;
  try {
    os::Path file = attempt.folder / "debugger.txt";
    for (int n = 2; exists(file); ++n) {
      file.replace_filename("debugger-" + std::to_string(n) + ".txt");
    }
    attempt.save_file(file.filename(), protocol::without_secrets_of(
                                           attempt.result.invocation.arguments, transcript));
    os::say(STDOUT_FILENO, "transcript: " + file.string());
  } catch (const std::exception& error) {
    os::say(STDERR_FILENO, error.what());
  }
}

}  // namespace gpuharness::replay
