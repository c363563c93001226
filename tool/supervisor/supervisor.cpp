#include "tool/supervisor/supervisor.hpp"

#include <malloc.h>
#include <unistd.h>

#include "common/os/signals.hpp"
#include "tool/supervisor/benchmark_run.hpp"
#include "tool/supervisor/housekeeping.hpp"
#include "tool/supervisor/test_process.hpp"

namespace gpuharness::cli {

int supervise(os::Command command, bool inject) {
  // A large trace passes through many buffers of up to a few MiB. Each would be mapped anew.
  mallopt(M_MMAP_THRESHOLD, 2 << 20);
  mallopt(M_TRIM_THRESHOLD, 4 << 20);
  os::hold_signals();
  RunState run;
  if (inject) run.injection.emplace(command);
  std::optional<os::Exit> crash;
  os::Exit exit;
  while (true) {
    const ProcessEnd end = TestProcess(command, run).watch();
    exit = end.by_us ? os::Exit{1, 0} : end.exit;
    if (run.benchmark) exit = run_benchmarks(command, run);
    if (run.benchmark || !end.resumable || !run.progress.can_resume() || os::interrupted()) break;
    if (!end.by_us) crash = exit;
    if (!run.progress.resume().summary_only)
      os::say(STDOUT_FILENO, "starting a fresh process for any remaining cases and the summary");
    command.argv = config::with_seed(command.argv, run.progress.seed());
  }
  if (inject && !run.settings && exit.ok() && !config::is_side_run(command.argv)) {
    const auto other = os::env(protocol::injection_variables[0]);
    os::say(STDERR_FILENO,
            command.program.string() + " is not attached and " +
                (other ? "CUDA's hook is taken by " + *other : "did not start CUDA") +
                ", so nothing of its own was recorded");
  }
  run.console.finish();
  if (run.bytes_written > 0 && !config::CtestRun::current()) {
    trim_if_due(UsedFolder::of(*run.settings), run.bytes_written,
                config::this_origin(*run.settings));
  }
  // With one case to a process, as under CTest, the crash is the whole story.
  if (crash && run.progress.cases_run() == 1) exit = *crash;
  if (exit.signal != 0) os::die_by(exit.signal);
  return exit.code == 0 && !run.benchmark && run.progress.failed_unseen() ? 1 : exit.code;
}

}  // namespace gpuharness::cli
