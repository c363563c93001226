#pragma once

#include <optional>
#include <string>

#include "common/protocol/messages.hpp"
#include "common/protocol/passes.hpp"
#include "common/settings/settings.hpp"
#include "tool/debugger/destination.hpp"
#include "tool/debugger/terminal.hpp"
#include "tool/support/path_map.hpp"
#include "tool/support/process.hpp"

namespace gpuharness::debugger {

/// How far a cuda-gdb session got.
enum class SessionEnd {
  stopped_in_kernel,
  no_kernel_stop,      ///< The process got to the launch, but cuda-gdb did not stop in its kernel.
  destination_missed,  ///< It stopped in the launch, which then ended before the Destination.
  launch_not_reached,  ///< The attach was denied, or the replay ended before the launch.
};

/// Runs cuda-gdb and stops it inside a kernel. The session is at the user's terminal, or is
/// unattended if GPUHARNESS_DEBUG_SCRIPT gives its commands.
class Debugger {
 public:
  /// Finds cuda-gdb and claims the terminal at once, so that no replay is run for a session that
  /// cannot take place. Throws std::runtime_error, which names what is missing.
  explicit Debugger(const settings::Settings& settings);

  /// Attaches to a live process that is holding a launch, and blocks until cuda-gdb has closed.
  SessionEnd attach(pid_t pid, const protocol::StopRequest& request);

  /// Starts `replay`, which must have been set up for `pass`, and blocks until cuda-gdb has closed.
  /// `description` is shown at the stop.
  SessionEnd launch(const support::Command& replay, const protocol::Pass& pass,
                    const std::string& description, const Destination& destination = {});

  /// The file in which a replay may describe the launch's arguments, to be shown at the stop.
  os::Path arguments_file() const;

  /// A program that was built elsewhere names its source files by the paths that they had there.
  void look_for_sources_in(const support::PathMap& moved);

  /// Prints to standard output, and also to the terminal if standard output does not lead there.
  void say(const std::string& text) const;

  /// What an unattended session printed. It is left to the caller to show it.
  const std::string& transcript() const { return transcript_; }

  /// Whether the last session stopped in a kernel, and the user's script then did not run through.
  bool script_failed() const { return script_failed_; }
  std::string script_failure_message() const;

 private:
  struct Session {
    os::Strings target_arguments;  ///< They tell cuda-gdb which process or program to debug.
    std::string approach_script;
    bool attached = false;
    std::string description;
    Destination destination;
  };

  SessionEnd run(support::Command command, const Session& session);
  void write_for_user(const char* file, const std::string& text) const;
  os::Strings write_scripts(const Session& session) const;
  bool run_at_terminal(support::Command command) const;
  bool run_unattended(const support::Command& command);
  os::Path script_copy() const;

  settings::Settings settings_;
  os::Path gdb_;
  std::optional<Terminal> terminal_;
  os::ScratchDir scratch_;
  std::string transcript_;
  bool script_failed_ = false;
  std::string source_commands_;
};

}  // namespace gpuharness::debugger
