#include "debughooks/ide_wait.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <optional>
#include <thread>

#include "common/os/environment.hpp"
#include "debughooks/ptracer.hpp"

namespace gpuharness::debughooks {
namespace {

constexpr int wait_limits_without_terminal = 6;
constexpr auto step = std::chrono::milliseconds(50);
constexpr int steps_to_finish_attaching = 40;

std::string escaped_for_json(const std::string& path) {
  std::string escaped;
  for (const char c : os::printable(path)) {
    if (c == '"' || c == '\\') escaped += '\\';
    escaped += c;
  }
  return escaped;
}

}  // namespace

bool wait_for_ide(const std::string& description, os::Seconds wait_limit) {
  const os::Fd terminal(open("/dev/tty", O_WRONLY | O_CLOEXEC));
  // CTest hides a test's output, so the text also goes to the terminal.
  const auto say = [&](const std::string& text) {
    os::say(STDERR_FILENO, text);
    if (terminal && isatty(STDERR_FILENO) == 0) os::say(terminal.get(), text);
  };
  const os::Seconds limit = wait_limit * wait_limits_without_terminal;
  const std::string pid = std::to_string(getpid());

  // An IDE is not an ancestor of this process, so under Yama it may attach only with this grant.
  std::optional<PtracerGrant> grant(PtracerGrant::anyone);
  say("paused before " + description + "\nwaiting for a debugger to attach to pid " + pid +
      (terminal ? "" : ", for " + os::seconds_text(limit.count()) + " as there is no terminal") +
      "\nshell: cuda-gdb -p " + pid + " -ex 'set cuda break_on_launch application' -ex continue" +
      "\nVS Code with Nsight, in launch.json:\n" +
      R"({"name": "gpuharness", "type": "cuda-gdb", "request": "attach", "processId": ")" + pid +
      R"(", "program": ")" + escaped_for_json(os::own_executable()) +
      R"(", "breakOnLaunch": true})");
  const os::Stopwatch watch;
  while (os::tracer_of(getpid()) == 0 && (terminal || watch.elapsed() < limit)) {
    std::this_thread::sleep_for(step);
  }
  grant.reset();
  if (os::tracer_of(getpid()) == 0) {
    say("no debugger attached; going on");
    return false;
  }
  // cuda-gdb stops and restarts the process while it attaches, and the launch must wait until it
  // has finished. Many short sleeps, unlike one long one, count only the time spent running.
  for (int i = 0; i < steps_to_finish_attaching; ++i) std::this_thread::sleep_for(step);
  return true;
}

}  // namespace gpuharness::debughooks
