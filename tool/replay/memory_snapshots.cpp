// Looks for the kernel behind a wrong result. This pass replays a failed case several times, with a
// snapshot of device memory after each launch, and adds the findings of first_bad_launch.hpp.

#include <fmt/format.h>

#include "tool/replay/first_bad_launch.hpp"
#include "tool/replay/pass.hpp"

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

SnapshotReplays collect_snapshots(const Diagnosis& diagnosis) {
  constexpr int tries_for_any_case = 4;
  constexpr int tries_for_flaky_case = 16;
  const protocol::pass::SnapshotMemory pass;
  const results::Result& failed = diagnosis.attempt.result;
  // An attempt that passed may have had another seed or other arguments, so its replays are the
  // likelier to pass.
  auto passed = results::newest_passing_beside(diagnosis.attempt);
  if (passed && !diagnosis.may_replay(*passed)) passed.reset();
  const Replayer of_failure(failed, diagnosis.settings, diagnosis.time_limit);
  const Replayer of_pass(passed ? passed->result : failed, diagnosis.settings,
                         diagnosis.time_limit);

  SnapshotReplays replays;
  ReplayResult first = of_failure.reproduce(&ReplayResult::needs_attention, pass);
  const Selection selection = first.selection;
  replays.add(std::move(first));
  for (int tries = 1; !replays.are_enough() && of_failure.time_left().count() > 0; ++tries) {
    const bool is_flaky = passed || !replays.passing.empty();
    if (tries >= (is_flaky ? tries_for_flaky_case : tries_for_any_case)) break;
    const Replayer& replayer = replays.failing ? of_pass : of_failure;
    replays.add(replayer.run(selection, pass));
  }
  return replays;
}

/// Replaces the findings of any earlier triage.
void add_first_bad_launches(const SnapshotReplays& replays, Diagnosis& diagnosis) {
  results::Result& result = diagnosis.attempt.result;
  const ReplayResult& failing = *replays.failing;
  FirstBadLaunches found = find_first_bad_launches(failing.scope->snapshots, failing.names,
                                                   replays.passing, diagnosis.settings.scan_bytes);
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
    return diagnosis.occasion == Occasion::triage && result.status == journal::Status::failed &&
           !result.fault;
  }

  void run(Diagnosis& diagnosis) const override {
    const SnapshotReplays replays = collect_snapshots(diagnosis);
    if (replays.failing) {
      add_first_bad_launches(replays, diagnosis);
    } else if (replays.passing.empty()) {
      diagnosis.remarks.push_back(replays.why_unusable);
    } else {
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
