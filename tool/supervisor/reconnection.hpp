#pragma once

#include <string>

#include "common/os/channel.hpp"
#include "common/protocol/variables.hpp"

namespace gpuharness::supervisor {

/// Where a test process connects again after the program has closed the harness's sockets, as code
/// that closes all descriptors does. Making one throws std::system_error.
struct Reconnection {
  std::string name = os::Listener::random_name();
  os::Listener messages{name};
  os::Listener alarms{name + protocol::alarm_suffix};
};

}  // namespace gpuharness::supervisor
