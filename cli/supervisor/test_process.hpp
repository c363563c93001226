#pragma once

#include <optional>

#include "cli/supervisor/recording.hpp"
#include "harness/os/process.hpp"

namespace gpuharness::cli {

/// One test process under supervision: relays signals to it and answers its messages.
class TestProcess {
 public:
  /// Starts it. os::hold_signals() must have been called.
  TestProcess(os::Command command, Console& console);

  /// Returns when it has ended and its artifacts are made.
  os::Exit watch();

 private:
  void relay_signals();
  void serve_message();
  void welcome(const protocol::Hello& hello);

  Console& console_;
  os::Fd signals_;
  os::Channel channel_;
  std::optional<Recording> recording_;
  std::optional<os::Child> child_;
};

}  // namespace gpuharness::cli
