#pragma once

#include <map>
#include <optional>

#include "common/journal/scope.hpp"
#include "common/protocol/variables.hpp"
#include "common/settings/settings.hpp"
#include "tool/analysis/findings.hpp"
#include "tool/support/process.hpp"

namespace gpuharness::supervisor {

/// GPUHARNESS_SANITIZE. It starts each test process of a run under compute-sanitizer, and divides
/// the reports among the scopes.
///
/// A process can have only one of the sanitizer's tools. The last that is asked for checks the run
/// proper, whose output and verdicts the user sees. The others each check a run of their own before
/// that, and their findings go to the cases of the same names.
class Sanitizing {
 public:
  /// Throws std::runtime_error if compute-sanitizer is not installed.
  explicit Sanitizing(const settings::Settings& settings);

  /// `time_left` is asked before each tool.
  void run_earlier_tools(const support::Command& command,
                         const std::function<os::Seconds()>& time_left);

  /// Gives the command for the next test process, and starts a new log for it.
  support::Command wrap(support::Command command);

  /// Call it for each scope of that process, in their order.
  analysis::Findings findings_of(const journal::Scope& scope, const std::string& name);

  /// The sanitizer prints only so many reports, so a further case needs a fresh process.
  bool has_gone_silent() const;

  /// Gives the test process's end, for that of the sanitizer. That turns a signal into a code, and
  /// fails for a program that has not used CUDA.
  support::Exit exit_of_program(const support::Exit& exit) const;

 private:
  struct EarlierRun {
    std::string tool;
    std::map<std::string, analysis::Findings> by_scope;  ///< It has every scope that was checked.
    std::string ending;
  };

  EarlierRun run_under(const std::string& tool, support::Command command, os::Seconds limit) const;
  os::Path log() const { return scratch_.path() / "log"; }
  os::Path exit_file() const { return log().concat(protocol::exit_file_suffix); }

  os::Strings tools_;
  os::Path sanitizer_;
  os::ScratchDir scratch_;
  std::vector<EarlierRun> earlier_runs_;
  std::uint64_t bytes_read_ = 0;
  std::uint64_t reports_ = 0;
};

}  // namespace gpuharness::supervisor
