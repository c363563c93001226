#pragma once

#include <optional>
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
  /// injection variable, that is left in place.
  explicit Injection(support::Command& command);

  /// It becomes readable when a process connects.
  int fd() const { return listener_.fd(); }

  /// Gives the channel of the first process to connect. A later process is told that it will not be
  /// traced, and the channel is then empty.
  os::Channel accept_caller();
  bool has_caller() const { return has_caller_; }

  /// The channel to the first process's watchdog. It is empty if the process has not opened one.
  os::Channel accept_alarm() const { return alarm_listener_.accept(); }

  /// The program names of the first few processes that were refused.
  const os::Strings& refused_programs() const { return refused_programs_; }

 private:
  void refuse(const os::Channel& caller);

  std::string name_;
  os::Listener listener_{name_};
  os::Listener alarm_listener_{name_ + protocol::alarm_suffix};
  std::optional<os::ScratchDir> preload_folder_;
  bool has_caller_ = false;
  os::Strings refused_programs_;
};

}  // namespace gpuharness::supervisor
