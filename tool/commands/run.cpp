// `gpuharness run` supervises any CUDA program, whether it is attached or not.

#include "tool/commands/commands.hpp"
#include "tool/supervisor/supervisor.hpp"

namespace gpuharness::commands {

int run(const os::Strings& command_line) {
  const auto program = os::find_program(command_line.at(0));
  if (!program) throw std::runtime_error(command_line[0] + " is not a program that can be run");
  support::Command command{*program, command_line};

  // Profiling is on unless the user says otherwise. If the user has turned off all that needs a
  // supervisor, nothing is loaded into the program.
  const os::Variables settings_text = settings::gather();
  bool inject = settings::parse(settings_text).supervised();
  if (!settings_text.contains("GPUHARNESS_PROFILE")) {
    command.environment["GPUHARNESS_PROFILE"] = "on";
    inject = true;
  }
  return supervisor::supervise(command, inject);
}

}  // namespace gpuharness::commands
