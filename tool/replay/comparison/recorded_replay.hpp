#pragma once

#include <fstream>

#include "tool/replay/comparison/launch_source.hpp"
#include "tool/replay/replayer.hpp"

namespace gpuharness::replay::comparison {

/// The launches of a case in one program, read from the log of the pass CompareBuilds. A log has a
/// limited size. When a launch beyond it is asked for, the case is replayed again from there.
class RecordedReplay : public LaunchSource {
 public:
  /// A replay counts only if the case fails or passes in it as `must_fail` says.
  RecordedReplay(const Replayer& replayer, const settings::Settings& settings, bool must_fail)
      : replayer_(replayer), settings_(settings), must_fail_(must_fail) {}

  /// Replays the case and records it from its first launch.
  ReplayResult begin(Selection selection);

  /// Makes this a repeat of `first`, which must have begun. It is replayed when it is first read.
  void follow(const RecordedReplay& first) { first_ = &first; }

  /// The kernel of each launch before the case's first failure.
  const std::vector<const std::string*>& kernels() const { return kernels_; }

  const LaunchImage* launch(std::uint64_t number) override;

  /// Whether a later replay was discarded because the case passed in place of failing, or failed in
  /// place of passing.
  bool was_flaky() const { return was_flaky_; }

 private:
  ReplayResult record_from(std::uint64_t number);
  void list_kernels(const ReplayResult& replay);
  bool repeats_the_first(const ReplayResult& replay) const;
  bool replay_from(std::uint64_t number);
  std::optional<protocol::LaunchOutput> read_record();

  const Replayer& replayer_;
  const settings::Settings& settings_;
  bool must_fail_;
  const RecordedReplay* first_ = this;
  Selection selection_ = Selection::case_alone;
  std::map<journal::TextId, std::string> kernel_names_;
  std::vector<const std::string*> kernels_;

  os::ScratchDir scratch_;
  std::ifstream log_;
  DeviceImage device_;
  const LaunchImage* latest_ = nullptr;
  bool can_go_on_ = true;  ///< A further replay may record what the log lacks.
  bool has_replayed_ = false;
  bool was_flaky_ = false;
};

/// Whether the case began in the replay, and then failed, faulted or died.
bool has_failed(const ReplayResult& replay);

}  // namespace gpuharness::replay::comparison
