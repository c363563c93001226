#include "tool/debugger/debugger.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "tool/debugger/gdb_scripts.hpp"
#include "tool/debugger/tools.hpp"

namespace gpuharness::debugger {

namespace scripts = gdb_scripts;

Debugger::Debugger(const settings::Settings& settings)
    : settings_(settings), gdb_(find_cuda_gdb(settings)) {
  find_debugger_library();
  if (settings.debug_script.empty()) terminal_.emplace();
}

void Debugger::say(const std::string& text) const {
  os::say(STDOUT_FILENO, text);
  if (terminal_ && isatty(STDOUT_FILENO) == 0) os::say(terminal_->fd(), text);
}

Debugger::Outcome Debugger::attach(pid_t pid, std::uint64_t ready_address,
                                   const std::string& description) {
  return run({}, {"-p", std::to_string(pid)},
             scripts::release_attached(scratch_.path(), ready_address), true, description);
}

Debugger::Outcome Debugger::launch(const support::Command& replay, const protocol::Pass& pass,
                                   const std::string& description) {
  os::Strings target{"--args", replay.program};
  target.insert(target.end(), replay.argv.begin() + 1, replay.argv.end());
  const auto approach = std::holds_alternative<protocol::pass::InterruptKernel>(pass)
                            ? scripts::run_to_interrupt
                            : scripts::run_to_launch;
  return run(replay, target, approach(scratch_.path()), false, description);
}

Debugger::Outcome Debugger::run(support::Command command, const os::Strings& target,
                                const std::string& approach, bool attached,
                                const std::string& description) {
  const os::Path& scratch = scratch_.path();
  os::say(os::open_file(scratch / scripts::banner_file, O_WRONLY | O_CREAT | O_TRUNC).get(),
          "stopped in " + description);
  command.program = gdb_;
  command.argv = {gdb_, "-q"};
  command.environment["SHELL"] = "/bin/sh";  // gdb quotes the program's arguments for this one.
  const auto add_script = [&](const char* flag, const char* name, const std::string& text) {
    os::write_file(scratch / name, text);
    command.argv.insert(command.argv.end(), {flag, scratch / name});
  };
  add_script("-ix", "preamble.gdb", scripts::preamble());
  add_script("-x", "approach.gdb", approach);
  add_script("-x", "prove.gdb", scripts::prove_stop());
  add_script("-x", "conclude.gdb", scripts::conclude(scratch, attached));
  if (!terminal_) command.argv.insert(command.argv.end(), {"-batch", "-x", settings_.debug_script});
  command.argv.insert(command.argv.end(), target.begin(), target.end());

  if (terminal_) {
    // In a foreground group of its own, Ctrl-C reaches the debugger and not CTest.
    command.input = command.output = command.errors = command.foreground_of = terminal_->fd();
    command.own_group = true;
    support::Child(command).wait(std::nullopt);
    tcsetpgrp(terminal_->fd(), getpgrp());
  } else {
    const bool ended =
        support::run_logged(command, scratch / "log", settings_.replay_limit).has_value();
    transcript_ = os::read_tail(scratch / "log", 16 << 20);
    if (!ended) {
      transcript_ += "\n[gpuharness] cuda-gdb was ended after " +
                     os::seconds_text(settings_.replay_limit.count()) +
                     " (GPUHARNESS_REPLAY_SECONDS)\n";
    }
  }
  const bool reached = std::filesystem::remove(scratch / scripts::reached_file);
  if (std::filesystem::remove(scratch / scripts::stopped_file)) return Outcome::stopped;
  return reached ? Outcome::no_stop : Outcome::not_reached;
}

}  // namespace gpuharness::debugger
