#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "tool/results/call_stacks.hpp"
#include "tool/results/judged_scope.hpp"
#include "tool/results/trace_file.hpp"
#include "tool/support/background.hpp"

namespace gpuharness::results {

/// Whether a journal's process is being supervised, or died together with its supervisor.
enum class JournalSource { live, abandoned };

/// The pipeline's last stage. It writes the result and the trace of each scope that is to be kept,
/// and deletes the case's older runs.
class ArtifactWriter {
 public:
  /// `scratch` is a folder on the file system of the artifacts. The references must outlive the
  /// writer.
  ArtifactWriter(const settings::Settings& settings, CallStacks& stacks, os::Path scratch,
                 JournalSource source)
      : settings_(settings), stacks_(stacks), scratch_(std::move(scratch)), source_(source) {}

  /// A failure to write, such as a full disk, is not thrown. It becomes evidence, and the scope is
  /// judged again.
  void write(JudgedScope& judged, const journal::Scope& scope, const journal::Names& names);

  /// Waits for the writes in the background, and gives the first error among them, if any.
  std::string finish();

 private:
  using Trace = std::shared_ptr<TraceFile>;

  bool keeps_result(const JudgedScope& judged) const;
  bool keeps_trace(const JudgedScope& judged) const;
  std::optional<std::uint64_t> runs_to_keep(const Attempt& attempt);
  bool may_write_in_background(const JudgedScope& judged);
  void write_in_background(JudgedScope& judged, const Trace& trace);
  void write_now(JudgedScope& judged, const Trace& trace);

  const settings::Settings& settings_;
  CallStacks& stacks_;
  os::Path scratch_;
  JournalSource source_;
  std::set<std::string> pruned_setups_;  ///< The folders of set-up whose older runs are gone.
  bool last_write_succeeded_ = false;
  support::Background background_;
};

}  // namespace gpuharness::results
