#pragma once

#include "common/protocol/capsule_pass.hpp"
#include "tool/results/result.hpp"

namespace gpuharness::replay {

/// Starts gpuharness-capsule, the program that makes a capsule's launch.
class CapsuleRunner {
 public:
  explicit CapsuleRunner(os::Path encoded_file) : encoded_file_(std::move(encoded_file)) {}

  struct Check {
    protocol::capsule_runner::Report report;  ///< It has at least one outcome.
    std::string output;                       ///< What the kernel printed.
  };

  /// Makes the launch, and reports on its output. Throws std::runtime_error if that is impossible.
  Check check(const settings::Settings& settings, os::Seconds time_limit) const;

  /// Describes the runner as a recorded case with one launch, which any Replayer can then start.
  results::Result as_case(const char* mode = protocol::capsule_runner::launch_mode) const;

  /// Throws std::runtime_error if the latest start of the runner could not make the launch.
  void throw_if_it_failed() const;

 private:
  os::Path report_file() const { return scratch_.path() / "report"; }
  protocol::capsule_runner::Report read_report() const;

  os::Path encoded_file_;
  os::ScratchDir scratch_;
};

}  // namespace gpuharness::replay
