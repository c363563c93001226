#include "tool/commands/commands.hpp"
#include "tool/supervisor/supervisor.hpp"

namespace gpuharness::commands {

int run(const os::Strings& command_line) {
  const auto program = os::find_program(command_line.at(0));
  if (!program) throw std::runtime_error(command_line[0] + " is not a program that can be run");
  const auto settings = settings::gather();
  const bool wanted =
      settings::parse(settings).supervised() || !settings.contains("GPUHARNESS_PROFILE");

  support::Command command{*program, command_line};
  if (!settings.contains("GPUHARNESS_PROFILE")) command.environment["GPUHARNESS_PROFILE"] = "on";
  return supervisor::supervise(command, wanted);
}

}  // namespace gpuharness::commands
