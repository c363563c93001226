#pragma once

#include <vector>

#include "harness/artifacts/recorder.hpp"
#include "harness/artifacts/run_folder.hpp"
#include "harness/trace/assembler.hpp"

namespace gpuharness::cli {

/// Follows the journal of one test process, and makes each scope's artifacts as it ends.
class Recording {
 public:
  using Batch = std::vector<artifacts::Recorded>;

  /// Throws if there is nowhere to put the journal.
  explicit Recording(artifacts::RunInfo run);

  const config::Settings& settings() const { return settings_; }
  os::Path journal() const { return folder_.journal(); }

  void follow();

  /// Catches up, and gives what has been recorded since the last time.
  Batch take();

  /// The same once the process is gone. `ending` is for the scope that it was in.
  Batch finish(const artifacts::Ending& ending);

 private:
  void record(trace::Scope& scope, const artifacts::Ending& ending);

  artifacts::RunInfo run_;
  config::Settings settings_;
  artifacts::RunFolder folder_;
  trace::Assembler assembler_;
  artifacts::Recorder recorder_;
  Batch ready_;
};

}  // namespace gpuharness::cli
