#include "tool/debugger/gdb_scripts.hpp"

#include <fmt/format.h>

namespace gpuharness::debugger::gdb_scripts {
namespace {

/// Runs a replay until it holds the chosen launch, and quits if the program ends or stops anywhere
/// else. Signals that programs use for their own purposes must not stop it on the way.
constexpr const char* start_program = R"(handle SIGUSR1 SIGUSR2 SIGPIPE nostop noprint pass
pipe tbreak gpuharness_before_launch | cat >/dev/null
run
pipe info symbol $pc | grep -q '^gpuharness_before_launch'
if $_shell_exitcode
  quit
end
)";

/// Lets the process go on from the launch. It arrives at the function `guard` only if no kernel
/// stop comes, and a breakpoint there keeps it from running away.
std::string continue_until(const char* guard, const os::Path& scratch) {
  return fmt::format(R"(shell touch {}
pipe break {} | cat >/dev/null
set $gpuharness_guard = $bpnum
continue
)",
                     (scratch / reached_file).string(), guard);
}

std::string continue_into_kernel(const os::Path& scratch) {
  return "set cuda break_on_launch application\n" +
         continue_until("gpuharness_after_launch", scratch);
}

}  // namespace

std::string preamble() {
  return R"(set pagination off
set confirm off
set breakpoint pending on
set print thread-events off
set print inferior-events off
set $gpuharness_stopped = 0
)";
}

std::string substitute_paths(const support::PathMap& moved) {
  const auto quoted = [](const std::string& path) {
    std::string word = "\"";
    for (const char c : path) word += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
    return word + "\"";
  };
  std::string commands;
  for (const auto& [from, to] : moved.moves()) {
    if (os::printable(from + to) != from + to) continue;
    commands += "set substitute-path " + quoted(from) + " " + quoted(to) + "\n";
  }
  return commands;
}

std::string continue_attached(const os::Path& scratch, std::uint64_t ready_address) {
  return fmt::format("with language c -- set var *(int *) {:#x} = 1\n", ready_address) +
         continue_into_kernel(scratch);
}

std::string run_to_launch(const os::Path& scratch) {
  return start_program + continue_into_kernel(scratch);
}

std::string run_to_interrupt(const os::Path& scratch) {
  return start_program + continue_until("_exit", scratch);
}

// Only a focus inside a kernel has a blockIdx. Anywhere else the command fails, and the variable
// stays 0.
std::string check_kernel_focus() { return "set $gpuharness_stopped = blockIdx.x * 0 + 1\n"; }

std::string present_stop(const os::Path& scratch, bool attached, const std::string& report) {
  // A live process cannot go on to its next case while its supervisor waits for the debugger, so
  // the debugger detaches when the case ends.
  constexpr const char* detach_at_end_of_case = R"(pipe break gpuharness_case_ended | cat >/dev/null
commands
  silent
  echo [gpuharness] the case has ended; detaching\n
  quit
end
)";
  return fmt::format(R"(if !$gpuharness_stopped
  quit
end
shell touch {stopped}
set cuda break_on_launch none
delete $gpuharness_guard
shell cat {banner}
{report}shell test ! -e {arguments} || cat {arguments}
pipe frame | cat >{frame}
shell grep -q ' at .*:[0-9]' {frame} || echo '[gpuharness] no source lines: nvcc -lineinfo adds them at no cost, and -G adds variables too'
shell grep -q ' () at .*:[0-9]' {frame} && echo '[gpuharness] cuda-gdb sees no variables here: -lineinfo gives it lines only, and nvcc -G lets it print arguments and locals'
{detach})",
                     fmt::arg("stopped", (scratch / stopped_file).string()),
                     fmt::arg("banner", (scratch / banner_file).string()),
                     fmt::arg("report", report),
                     fmt::arg("arguments", (scratch / arguments_file).string()),
                     fmt::arg("frame", (scratch / "frame").string()),
                     fmt::arg("detach", attached ? detach_at_end_of_case : ""));
}

std::string run_user_script(const os::Path& scratch, const os::Path& script) {
  return fmt::format("source {}\nshell touch {}\n", script.string(),
                     (scratch / finished_file).string());
}

}  // namespace gpuharness::debugger::gdb_scripts
