#pragma once

#include <string>

#include "common/protocol/messages.hpp"
#include "tool/support/process.hpp"

namespace gpuharness::supervisor {

/// Gets the harness into a program that is not attached. CUDA loads it into whichever process of
/// the command starts CUDA, and that process then connects to this object. It connects by name,
/// because it may be any descendant, and a launcher in between may have closed all descriptors.
class Injection {
 public:
  /// Adds the necessary variables to the command's environment. If another tool has set CUDA's
  /// injection variable, that is left in place. `preload_folder` must outlive the command's
  /// processes.
  Injection(support::Command& command, const os::Path& preload_folder);

  /// It becomes readable when a process connects.
  int fd() const { return listener_.fd(); }

  /// The first process to connect is the test process, and each later one counts as its child.
  os::Channel accept_caller();
  bool has_caller() const { return has_caller_; }

  /// The channel to the first process's watchdog. It is empty if the process has not opened one.
  os::Channel accept_alarm() const { return alarm_listener_.accept(); }

 private:
  std::string name_;
  os::Listener listener_{name_};
  os::Listener alarm_listener_{name_ + protocol::alarm_suffix};
  bool has_caller_ = false;
};

}  // namespace gpuharness::supervisor
