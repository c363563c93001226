#pragma once

#include "tool/analysis/assembler.hpp"
#include "tool/results/recorder.hpp"
#include "tool/results/run_folder.hpp"

namespace gpuharness::supervisor {

/// Follows the journal of one test process, and makes each scope's artifacts as it ends.
class Recording {
 public:
  using Batch = std::vector<results::Recorded>;

  /// Throws if there is nowhere to put the journal.
  explicit Recording(results::RunInfo run);

  const settings::Settings& settings() const { return settings_; }
  os::Path journal() const { return folder_.journal(); }

  /// Reads for a moment, and returns whether it is still behind.
  bool follow();

  /// Catches up, and gives what has been recorded since the last time.
  Batch take();

  /// The same once the process is gone. `ending` is for the scope that it was in.
  Batch finish(const results::Ending& ending);

  /// Why artifacts that were reported as saved are not. Ask after finish().
  const std::string& late_error() const { return late_error_; }

  /// For the one case of a program that is not attached.
  void add_gap(std::string reason) { gaps_.push_back({std::move(reason)}); }

 private:
  bool read(std::uint64_t most_new_chunks);
  void record(journal::Scope& scope, const results::Ending& ending);

  results::RunInfo run_;
  settings::Settings settings_;
  results::RunFolder folder_;
  results::Recorder recorder_;
  analysis::Assembler assembler_;
  Batch ready_;
  std::string late_error_;
  std::optional<journal::Scope>
      awaiting_exit_;  ///< That case: its verdict is the command's status.
  std::vector<journal::Gap> gaps_;
};

}  // namespace gpuharness::supervisor
