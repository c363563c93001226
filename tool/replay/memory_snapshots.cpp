// Looks for the kernel behind a wrong result. This pass replays a failed case, with a
// snapshot of device memory after each launch, and adds the findings of first_bad_launch.hpp.

#include <fmt/format.h>
#include <unistd.h>

#include <future>

#include "tool/replay/first_bad_launch.hpp"
#include "tool/replay/pass.hpp"
#include "tool/replay/shaken/shaken_failure.hpp"

namespace gpuharness::replay {
namespace {

/// One failing replay, and the passing ones to compare it with.
struct SnapshotReplays {
  std::optional<ReplayResult> failing;
  std::vector<Snapshots> passing;
  std::string why_unusable;  ///< What was wrong with the latest replay that is neither.

  /// It takes two passing replays to see which output varies even when the case passes.
  bool are_enough() const { return failing && passing.size() >= 2; }

  void add(ReplayResult replay) {
    if (const auto why = replay.why_case_did_not_run(); why || !replay.exit) {
      why_unusable = why.value_or("the replay ran out of time");
    } else if (!replay.needs_attention()) {
      passing.push_back(std::move(replay.scope->snapshots));
    } else if (!failing) {
      failing = std::move(replay);
    }
  }
};

/// Says every few seconds, for as long as it lives, that the replays are still running.
class SnapshotProgress {
 public:
  explicit SnapshotProgress(std::uint64_t launches)
      : printer_(std::async(std::launch::async, [launches, ended = ended_.get_future()] {
          constexpr std::chrono::seconds interval(5);
          for (auto time = interval; ended.wait_for(interval) == std::future_status::timeout;
               time += interval) {
            os::say(STDOUT_FILENO,
                    fmt::format("still comparing memory around {} ({} s)",
                                os::counted(launches, "launch", "launches"), time.count()));
          }
        })) {}
  ~SnapshotProgress() { ended_.set_value(); }

 private:
  std::promise<void> ended_;
  std::future<void> printer_;
};

FirstBadLaunches examine(const SnapshotReplays& replays, const Diagnosis& diagnosis) {
  const ReplayResult& failing = *replays.failing;
  return find_first_bad_launches(failing.scope->snapshots, failing.names, replays.passing,
                                 diagnosis.settings.scan_bytes,
                                 rejected_value(diagnosis.attempt.result));
}

/// A case that is not known to be flaky may still be. That is worth a few more replays only if they
/// are short, and the first has explained nothing.
int most_snapshot_replays(const SnapshotReplays& replays, bool has_passed, os::Seconds first_took,
                          const Diagnosis& diagnosis) {
  constexpr int for_short_case = 4;
  constexpr int for_flaky_case = 16;
  constexpr os::Seconds short_replay(3);
  if (has_passed || !replays.passing.empty()) return for_flaky_case;
  if (!replays.failing) return for_short_case;
  const bool is_explained = diagnosis.answered || !examine(replays, diagnosis).findings.empty();
  return first_took < short_replay && !is_explained ? for_short_case : 1;
}

SnapshotReplays collect_snapshots(const Diagnosis& diagnosis) {
  const protocol::pass::SnapshotMemory pass;
  const results::Result& failed = diagnosis.attempt.result;
  // An attempt that passed may have had another seed or other arguments, so its replays are the
  // likelier to pass.
  auto passed = results::newest_passing_beside(diagnosis.attempt);
  if (passed && !diagnosis.may_replay(*passed)) passed.reset();
  const Replayer of_failure(failed, diagnosis.settings, diagnosis.time_limit);
  const Replayer of_pass(passed ? passed->result : failed, diagnosis.settings,
                         diagnosis.time_limit);

  const SnapshotProgress progress(failed.totals.launches);
  const os::Stopwatch watch;
  SnapshotReplays replays;
  ReplayResult first = of_failure.reproduce(&ReplayResult::needs_attention, pass);
  const os::Seconds first_took = watch.elapsed();
  const Selection selection = first.selection;
  replays.add(std::move(first));
  for (int tries = 1; !replays.are_enough() && of_failure.time_left().count() > 0; ++tries) {
    if (tries >= most_snapshot_replays(replays, passed.has_value(), first_took, diagnosis)) break;
    const Replayer& replayer = replays.failing ? of_pass : of_failure;
    replays.add(replayer.run(selection, pass));
  }
  return replays;
}

/// Replaces the findings of any earlier triage.
void add_first_bad_launches(const SnapshotReplays& replays, Diagnosis& diagnosis) {
  results::Result& result = diagnosis.attempt.result;
  const ReplayResult& failing = *replays.failing;
  FirstBadLaunches found = examine(replays, diagnosis);
  std::erase_if(result.findings, names_first_bad_launch);
  for (analysis::Finding& finding : found.findings) {
    finding.kernel = debugger::kernel_of(*failing.scope, failing.names, finding.launch);
    finding.file = result.file;
    finding.line = result.line;
    result.findings.push_back(std::move(finding));
  }
  diagnosis.remarks.insert(diagnosis.remarks.end(), found.remarks.begin(), found.remarks.end());
  diagnosis.result_changed = true;
}

class MemorySnapshots : public ReplayPass {
 public:
  bool applies(const Diagnosis& diagnosis) const override {
    const results::Result& result = diagnosis.attempt.result;
    if (diagnosis.occasion != Occasion::triage || result.status != journal::Status::failed ||
        result.fault)
      return false;
    // These replays wait after each launch and delay no warp, so a race would not recur in them.
    if (diagnosis.answered && has_race(result)) return false;
    // A wrong value that has been traced to its writer may still have begun as a NaN further back,
    // or in a launch whose output varies.
    const RejectedValue rejected = rejected_value(result);
    return !diagnosis.answered || rejected.shows_nan || rejected.shows_infinity ||
           results::newest_passing_beside(diagnosis.attempt);
  }

  void run(Diagnosis& diagnosis) const override {
    const SnapshotReplays replays = collect_snapshots(diagnosis);
    if (replays.failing) {
      add_first_bad_launches(replays, diagnosis);
    } else if (replays.passing.empty()) {
      diagnosis.remarks.push_back(replays.why_unusable);
    } else {
      diagnosis.failure_did_not_recur = true;
      diagnosis.remarks.push_back(
          fmt::format("the failure did not recur in {} replays. They wait after each launch, which "
                      "can hide a race between streams: try GPUHARNESS_SHAKE=streams",
                      replays.passing.size()));
    }
    for (const auto& finding : diagnosis.attempt.result.findings) {
      if (!names_first_bad_launch(finding)) continue;
      diagnosis.findings_to_print.push_back(finding);
      diagnosis.answered = true;
    }
  }
};

const Registration<MemorySnapshots> memory_snapshots(50);

}  // namespace
}  // namespace gpuharness::replay
