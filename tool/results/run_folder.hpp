#pragma once

#include <optional>

#include "tool/results/result.hpp"

namespace gpuharness::results {

/// The folder that holds the journal of a running test process, and a description of its run. The
/// journal is locked for as long as this object lives, and the folder is removed with it. A folder
/// whose journal is not locked was therefore left by a killed supervisor, and can be recovered.
class RunFolder {
 public:
  /// Run folders are in a folder of this name, inside the artifact folder.
  static constexpr const char* parent_name = ".running";
  static constexpr const char* journal_name = "journal";
  static constexpr const char* info_name = "run.json";

  /// Creates the folder under the artifact folder `root`, and gives `run` its id. If `root` cannot
  /// be written, it uses a temporary folder, and throws std::system_error if that fails too.
  RunFolder(const os::Path& root, RunInfo& run);
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
  ~RunFolder();

  os::Path journal() const { return path_ / journal_name; }

  /// Replaces the description of the run. The old one stays if the new one cannot be written.
  void describe_run(const RunInfo& run) const;

  /// Deletes the files that a run puts into its folder `root`/`below`, and the folder if nothing
  /// else is in it. The caller must know that it is a run's folder.
  static void remove_files(const os::Path& root, const os::Path& below);

 private:
  void create(const os::Path& parent, const RunInfo& run);
  void remove();

  std::optional<os::ScratchDir> fallback_;
  os::Path path_;
  os::Fd lock_;
};

}  // namespace gpuharness::results
