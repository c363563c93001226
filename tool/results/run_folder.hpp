#pragma once

#include <optional>

#include "tool/results/result.hpp"

namespace gpuharness::results {

/// The journal of a process that is running, in `.running` under the artifact folder. It is locked
/// for as long as its supervisor lives, and removed once its artifacts are made.
class RunFolder {
 public:
  /// Gives `run` an id. Uses a temporary folder if `root` cannot be written.
  /// Throws std::system_error if neither can.
  RunFolder(const os::Path& root, RunInfo& run);
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
  ~RunFolder();

  os::Path journal() const { return path_ / "journal"; }

 private:
  void create(const os::Path& parent, const RunInfo& run);
  void remove();

  std::optional<os::ScratchDir> fallback_;
  os::Path path_;
  os::Fd lock_;
};

}  // namespace gpuharness::results
