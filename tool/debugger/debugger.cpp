#include "tool/debugger/debugger.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "tool/analysis/kernel_names.hpp"
#include "tool/debugger/gdb_scripts.hpp"
#include "tool/debugger/seek_scripts.hpp"
#include "tool/debugger/tools.hpp"
#include "tool/debugger/user_script.hpp"

namespace gpuharness::debugger {

Debugger::Debugger(const settings::Settings& settings)
    : settings_(settings), gdb_(find_cuda_gdb(settings)) {
  find_debugger_library();  // It throws if the library is missing.
  if (settings.debug_script.empty()) {
    terminal_.emplace();
  } else {
    os::write_file(script_copy(), read_user_script(settings.debug_script));
  }
}

/// gdb tells a Python script by its extension.
os::Path Debugger::script_copy() const {
  return scratch_.path() / (settings_.debug_script.extension() == ".py" ? "user.py" : "user.gdb");
}

std::string Debugger::script_failure_message() const {
  return "the debugger script " + settings_.debug_script.string() + " did not run to its end";
}

void Debugger::say(const std::string& text) const {
  os::say(STDOUT_FILENO, text);
  if (terminal_ && isatty(STDOUT_FILENO) == 0) os::say(terminal_->fd(), text);
}

void Debugger::look_for_sources_in(const support::PathMap& moved) {
  source_commands_ = gdb_scripts::substitute_paths(moved);
}

os::Path Debugger::arguments_file() const { return scratch_.path() / gdb_scripts::arguments_file; }

SessionEnd Debugger::attach(pid_t pid, const protocol::StopRequest& request) {
  write_for_user(gdb_scripts::arguments_file, request.arguments);
  const std::string description = protocol::describe_stop(
      request.launch, request.case_name, analysis::KernelLabels().of(request.kernel), request.why);
  return run({}, {.target_arguments = {"-p", std::to_string(pid)},
                  .approach_script =
                      gdb_scripts::continue_attached(scratch_.path(), request.ready_address),
                  .attached = true,
                  .description = description});
}

SessionEnd Debugger::launch(const support::Command& replay, const protocol::Pass& pass,
                            const std::string& description, const Destination& destination) {
  Session session{.target_arguments = gdb_target_arguments(replay),
                  .description = description,
                  .destination = destination};
  session.approach_script = std::holds_alternative<protocol::pass::InterruptKernel>(pass)
                                ? gdb_scripts::run_to_interrupt(scratch_.path())
                                : gdb_scripts::run_to_launch(scratch_.path());
  return run(replay, session);
}

/// `command` gives the working folder and the environment, which a replay inherits from cuda-gdb.
SessionEnd Debugger::run(support::Command command, const Session& session) {
  os::Strings arguments = write_scripts(session);
  for (const auto& word : session.target_arguments) arguments.push_back(word);
  command = gdb_command(gdb_, arguments, std::move(command));
  const bool exited_well =
      terminal_ ? run_at_terminal(std::move(command)) : run_unattended(command);

  // The scripts' report files are removed, so that a later session does not find them.
  const bool reached = std::filesystem::remove(scratch_.path() / gdb_scripts::reached_file);
  const bool entered = std::filesystem::remove(scratch_.path() / gdb_scripts::entered_file);
  const bool stopped = std::filesystem::remove(scratch_.path() / gdb_scripts::stopped_file);
  const bool finished = std::filesystem::remove(scratch_.path() / gdb_scripts::finished_file);
  // A script may also end the session itself, and then chooses the exit code.
  script_failed_ = !terminal_ && stopped && !finished && !exited_well;
  if (stopped) return SessionEnd::stopped_in_kernel;
  if (entered && exited_well) return SessionEnd::destination_missed;
  return reached ? SessionEnd::no_kernel_stop : SessionEnd::launch_not_reached;
}

/// The scripts show such a file with `cat`, so its text is never part of a command.
void Debugger::write_for_user(const char* file, const std::string& text) const {
  os::say(os::open_file(scratch_.path() / file, O_WRONLY | O_CREAT | O_TRUNC).get(), text);
}

/// Returns the arguments that make cuda-gdb run the scripts.
os::Strings Debugger::write_scripts(const Session& session) const {
  const os::Path& scratch = scratch_.path();
  const Destination& destination = session.destination;
  write_for_user(gdb_scripts::banner_file,
                 "stopped in " + session.description + "\n" + destination.remark);

  os::Strings arguments;
  const auto add_script = [&](const char* flag, const std::string& name, const std::string& text) {
    os::write_file(scratch / name, text);
    arguments.insert(arguments.end(), {flag, scratch / name});
  };
  add_script("-ix", "preamble.gdb", gdb_scripts::preamble() + source_commands_);
  add_script("-x", "approach.gdb", session.approach_script);
  add_script("-x", "check-focus.gdb", gdb_scripts::check_kernel_focus());
  if (!destination.is_first_entry()) {
    int step = 0;
    for (const auto& script : seek_scripts::prepare(destination, settings_.wait, scratch)) {
      add_script("-x", "seek-" + std::to_string(++step) + ".gdb", script);
    }
  }
  add_script("-x", "present-stop.gdb",
             gdb_scripts::present_stop(scratch, session.attached,
                                       seek_scripts::report(destination, settings_.wait)));
  if (!terminal_) {
    arguments.emplace_back("-batch");
    add_script("-x", "run-script.gdb", gdb_scripts::run_user_script(scratch, script_copy()));
  }
  return arguments;
}

/// Returns whether cuda-gdb exited with 0.
bool Debugger::run_at_terminal(support::Command command) const {
  const int terminal = terminal_->fd();
  command.input = command.output = command.errors = terminal;
  // cuda-gdb gets a foreground process group of its own, so that Ctrl-C reaches it and not CTest.
  command.own_group = true;
  command.foreground_of = terminal;
  const auto exit = support::Child(command).wait(std::nullopt);
  tcsetpgrp(terminal, getpgrp());
  return exit && exit->ok();
}

/// Returns whether cuda-gdb exited with 0.
bool Debugger::run_unattended(const support::Command& command) {
  constexpr std::size_t longest_transcript = 16 << 20;
  const os::Path log = scratch_.path() / "log";
  const auto exit = support::run_logged(command, log, settings_.replay_limit);
  transcript_ = os::read_tail(log, longest_transcript);
  // gdb's error message gives the line in the copy, and the user knows only the original.
  const std::string copy = script_copy();
  if (const auto at = transcript_.rfind(copy); at != std::string::npos) {
    transcript_.replace(at, copy.size(), settings_.debug_script);
  }
  if (!exit) {
    transcript_ += "\n[gpuharness] cuda-gdb was ended after " +
                   os::seconds_text(settings_.replay_limit.count()) +
                   " (GPUHARNESS_REPLAY_SECONDS)\n";
  }
  return exit && exit->ok();
}

}  // namespace gpuharness::debugger
