#include "tool/commands/commands.hpp"
#include "tool/supervisor/supervisor.hpp"

namespace gpuharness::cli {

int run(const os::Strings& command_line) {
  const auto program = os::find_program(command_line.at(0));
  if (!program) throw std::runtime_error(command_line[0] + " is not a program that can be run");
  const auto settings = config::gather();
  const bool wanted =
      config::parse(settings).supervised() || !settings.contains("GPUHARNESS_PROFILE");

  os::Command command{*program, command_line};
  if (!settings.contains("GPUHARNESS_PROFILE")) command.environment["GPUHARNESS_PROFILE"] = "on";
  return supervise(command, wanted);
}

}  // namespace gpuharness::cli
