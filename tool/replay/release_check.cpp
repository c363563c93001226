#include "tool/replay/release_check.hpp"

#include <fcntl.h>

#include <optional>
#include <system_error>

#include "common/protocol/messages.hpp"
#include "tool/frameworks/driver.hpp"
#include "tool/replay/replayer.hpp"
#include "tool/replay/supervised_child.hpp"
#include "tool/support/signals.hpp"

namespace gpuharness::replay {
namespace {

/// Gives nothing if the program cannot start, or does not greet.
std::optional<std::string> greeting_of(support::Command command) {
  constexpr os::Seconds longest_start_up(30);
  try {
    const os::Fd nowhere = os::open_file("/dev/null", O_RDWR);
    command.input = command.output = command.errors = nowhere.get();
    command.own_group = true;
    SupervisedChild program(std::move(command));
    for (const os::Stopwatch watch; watch.elapsed() < longest_start_up;) {
      if (program.channel.readable(os::Seconds(0.05))) return program.channel.receive();
      if (program.child->poll() || support::interrupted()) break;
    }
    return std::nullopt;
  } catch (const std::system_error&) {
    return std::nullopt;
  }
}

}  // namespace

void require_same_release(const results::Result& result) {
  const frameworks::Driver& driver = frameworks::driver_for(result.invocation);
  // A program that is not attached is replayed with this installation's own library.
  if (driver.program_is_the_case() ||
      result.invocation.environment.contains(protocol::cases_variable))
    return;
  const auto greeting = greeting_of(command_of(driver.alone(result.invocation, result.ref)));
  if (greeting) protocol::after_version_mark(*greeting);
}

}  // namespace gpuharness::replay
