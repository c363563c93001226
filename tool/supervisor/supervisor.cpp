#include "tool/supervisor/supervisor.hpp"

#include <malloc.h>
#include <unistd.h>

#include "tool/ctest/housekeeping.hpp"
#include "tool/frameworks/invocations.hpp"
#include "tool/supervisor/benchmark_run.hpp"
#include "tool/supervisor/test_process.hpp"
#include "tool/support/signals.hpp"

namespace gpuharness::supervisor {

int supervise(support::Command command, bool inject) {
  // A large trace passes through many buffers of up to a few MiB. Each would be mapped anew.
  mallopt(M_MMAP_THRESHOLD, 2 << 20);
  mallopt(M_TRIM_THRESHOLD, 4 << 20);
  support::hold_signals();
  RunState run;
  if (inject) run.injection.emplace(command);
  std::optional<support::Exit> crash;
  support::Exit exit;
  while (true) {
    const ProcessEnd end = TestProcess(command, run).watch();
    exit = end.by_us ? support::Exit{1, 0} : end.exit;
    if (run.benchmark) exit = run_benchmarks(command, run);
    if (run.benchmark || !end.resumable || !run.progress.can_resume() || support::interrupted())
      break;
    if (!end.by_us) crash = exit;
    if (!run.progress.resume().summary_only)
      os::say(STDOUT_FILENO, "starting a fresh process for any remaining cases and the summary");
    command.argv = frameworks::with_seed(command.argv, run.progress.seed());
  }
  if (inject && !run.settings && exit.ok() && !protocol::is_side_run(command.argv)) {
    const auto other = os::env(protocol::injection_variables[0]);
    os::say(STDERR_FILENO,
            command.program.string() + " is not attached and " +
                (other ? "CUDA's hook is taken by " + *other : "did not start CUDA") +
                ", so nothing of its own was recorded");
  }
  run.console.finish();
  if (run.bytes_written > 0 && !settings::CtestRun::current()) {
    ctest::trim_if_due(ctest::UsedFolder::of(*run.settings), run.bytes_written,
                       settings::this_origin(*run.settings));
  }
  // With one case to a process, as under CTest, the crash is the whole story.
  if (crash && run.progress.cases_run() == 1) exit = *crash;
  if (exit.signal != 0) support::die_by(exit.signal);
  return exit.code == 0 && !run.benchmark && run.progress.failed_unseen() ? 1 : exit.code;
}

}  // namespace gpuharness::supervisor
