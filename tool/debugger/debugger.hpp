#pragma once

#include <optional>
#include <string>

#include "common/protocol/passes.hpp"
#include "common/settings/settings.hpp"
#include "tool/debugger/terminal.hpp"
#include "tool/support/process.hpp"

namespace gpuharness::debugger {

/// One cuda-gdb session, at the user's terminal or through GPUHARNESS_DEBUG_SCRIPT.
class Debugger {
 public:
  enum class Outcome { stopped, no_stop, not_reached };

  /// Claims what a session needs, at once. Throws std::runtime_error, naming what is missing.
  explicit Debugger(const settings::Settings& settings);

  /// Each blocks until the debugger has closed. `description` is shown at the stop.
  Outcome attach(pid_t pid, std::uint64_t ready_address, const std::string& description);
  Outcome launch(const support::Command& replay, const protocol::Pass& pass,
                 const std::string& description);

  /// To standard output, and to the terminal if that would hide it.
  void say(const std::string& text) const;

  /// What an unattended session printed. It has not been shown.
  const std::string& transcript() const { return transcript_; }

 private:
  Outcome run(support::Command command, const os::Strings& target, const std::string& approach,
              bool attached, const std::string& description);

  settings::Settings settings_;
  os::Path gdb_;
  std::optional<Terminal> terminal_;
  os::ScratchDir scratch_;
  std::string transcript_;
};

}  // namespace gpuharness::debugger
