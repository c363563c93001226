#include "cli/supervisor/supervisor.hpp"

#include <unistd.h>

#include "cli/supervisor/test_process.hpp"
#include "harness/os/signals.hpp"

namespace gpuharness::cli {

int supervise(const os::Command& command) {
  os::hold_signals();
  Console console;
  const os::Exit exit = TestProcess(command, console).watch();
  console.finish();
  if (exit.signal != 0) os::die_by(exit.signal);
  return exit.code;
}

}  // namespace gpuharness::cli
