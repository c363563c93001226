#pragma once

#include <optional>

#include "cli/supervisor/console.hpp"
#include "debughooks/debug_session.hpp"
#include "harness/artifacts/run_folder.hpp"
#include "harness/os/process.hpp"
#include "harness/trace/assembler.hpp"

namespace gpuharness::cli {

/// Follows the journal of one test process, and makes each scope's artifacts as it ends.
class Recording {
 public:
  /// Throws if there is nowhere to put the journal.
  Recording(const protocol::Hello& hello, Console& console);

  os::Path journal() const { return folder_.journal(); }

  void follow();
  void debug_live(pid_t pid, const protocol::StopRequest& request);
  void paused_for_ide() { live_.settled = true; }
  protocol::Verdict case_ended(trace::ScopeId scope);
  void process_ended(const os::Exit& exit);

 private:
  void record(trace::Scope& scope, const artifacts::Ending& ending);
  void debug_last_case();

  struct LastCase {
    trace::ScopeId scope;
    artifacts::Recorded recorded;
    bool armed;
  };

  Console& console_;
  artifacts::RunInfo run_;
  config::Settings settings_;
  artifacts::RunFolder folder_;
  trace::Assembler assembler_;
  artifacts::Recorder recorder_;
  std::optional<LastCase> last_case_;
  debughooks::LiveSession live_;
};

}  // namespace gpuharness::cli
