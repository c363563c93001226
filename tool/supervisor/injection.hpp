#pragma once

#include "common/protocol/messages.hpp"
#include "tool/support/process.hpp"

namespace gpuharness::supervisor {

/// Has CUDA load the harness into whichever process of a command starts it, and takes that
/// process's call. It may be any descendant, and a launcher between may have closed all
/// descriptors.
class Injection {
 public:
  /// Changes the command's environment. Another tool's hook is left in place.
  explicit Injection(support::Command& command);

  int fd() const { return line_.fd(); }

  /// The line of the first process to call. A later one is turned away, and gives an empty one.
  os::Channel answer();

  os::Channel alarm() const { return alarm_.accept(); }
  bool answered() const { return answered_; }
  const os::Strings& turned_away() const { return turned_away_; }

 private:
  std::string name_;
  os::Listener line_{name_};
  os::Listener alarm_{name_ + protocol::alarm_suffix};
  bool answered_ = false;
  os::Strings turned_away_;
};

}  // namespace gpuharness::supervisor
