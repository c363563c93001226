#pragma once

#include <optional>
#include <string>

#include "common/os/process.hpp"
#include "common/protocol/messages.hpp"
#include "common/settings/settings.hpp"
#include "tool/debugger/terminal.hpp"

namespace gpuharness::debughooks {

/// One cuda-gdb session, at the user's terminal or through GPUHARNESS_DEBUG_SCRIPT.
class Debugger {
 public:
  enum class Outcome { stopped, no_stop, not_reached };

  /// Claims what a session needs, at once. Throws std::runtime_error, naming what is missing.
  explicit Debugger(const config::Settings& settings);

  /// Each blocks until the debugger has closed. `description` is shown at the stop.
  Outcome attach(pid_t pid, std::uint64_t ready_address, const std::string& description);
  Outcome launch(const os::Command& replay, const protocol::Plan& plan);

  /// To standard output, and to the terminal if that would hide it.
  void say(const std::string& text) const;

  /// What an unattended session printed. It has not been shown.
  const std::string& transcript() const { return transcript_; }

 private:
  Outcome run(os::Command command, const os::Strings& target, const std::string& approach,
              bool attached, const std::string& description);

  config::Settings settings_;
  os::Path gdb_;
  std::optional<Terminal> terminal_;
  os::ScratchDir scratch_;
  std::string transcript_;
};

}  // namespace gpuharness::debughooks
