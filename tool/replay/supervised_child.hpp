#pragma once

#include <unistd.h>

#include <optional>
#include <string>
#include <tuple>

#include "common/os/channel.hpp"
#include "common/protocol/variables.hpp"
#include "tool/support/process.hpp"

namespace gpuharness::replay {

/// A child process whose library, if the program is attached, takes this process for its
/// supervisor.
struct SupervisedChild {
  /// Throws std::system_error if the program cannot be started.
  explicit SupervisedChild(support::Command command) {
    os::Channel childs_channel;
    os::Channel childs_alarm;
    std::tie(channel, childs_channel) = os::Channel::pair();
    std::tie(alarm, childs_alarm) = os::Channel::pair();
    command.inherited = {childs_channel.fd(), childs_alarm.fd()};
    command.environment[protocol::supervisor_variable] = std::to_string(getpid()) + ":" +
                                                         std::to_string(childs_channel.fd()) + ":" +
                                                         std::to_string(childs_alarm.fd());
    child.emplace(command);
  }

  os::Channel channel;  ///< It carries the messages of common/protocol/messages.hpp.
  os::Channel alarm;    ///< It announces a hang deadline to the process's watchdog thread.
  /// It comes last, so that the process is killed before it can see its channels close.
  std::optional<support::Child> child;
};

}  // namespace gpuharness::replay
