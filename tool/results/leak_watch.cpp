#include "tool/results/leak_watch.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gpuharness::results {
namespace {

bool has_lost_records(const journal::Scope& scope) {
  return !scope.gaps.empty() || std::any_of(scope.notices.begin(), scope.notices.end(),
                                            [](const auto& notice) { return notice.dropped > 0; });
}

}  // namespace

void LeakWatch::follow(const journal::Scope& scope, const journal::Names& names) {
  memory_.follow(scope, names);
  if (scope.end && !has_lost_records(scope)) return;
  last_doubtful_scope_ = scope.id;
  doubt_ = scope.end ? "records were lost after that" : "the process did not get to its normal end";
}

void LeakWatch::watch(const JudgedScope& judged, settings::Action action) {
  const Result& result = judged.attempt.result;
  if (!invocation_) invocation_ = std::make_shared<protocol::Invocation>(result.invocation);
  watched_[judged.id] = {judged.attempt.folder, result.ref,      invocation_,
                         result.duration_ns,    judged.evidence, action};
}

LeakWatch::Outcome LeakWatch::finish(const journal::Names& names, CallStacks& stacks) {
  Outcome outcome;
  if (watched_.empty()) return outcome;
  auto kept = memory_.by_scope();
  std::erase_if(kept, [&](const auto& entry) { return !watched_.contains(entry.first); });
  keep_programs_own(kept, names, stacks);

  for (const auto& [id, allocations] : kept) {
    LeakSuspect& suspect = watched_.at(id);
    JudgedScope scope = suspect.load();
    Result& result = scope.attempt.result;
    if (id > last_doubtful_scope_) {
      result.findings.push_back(placed_leak_finding(allocations, false, stacks, result));
    } else {
      result.capture.notes.push_back(
          fmt::format("the case left {} bytes allocated, and no release was seen, but {}",
                      analysis::total_bytes(allocations), doubt_));
    }
    try {
      if (scope.saved) scope.attempt.save();
    } catch (const std::exception& error) {
      outcome.write_error = error.what();
    }

    if (suspect.action == settings::Action::note) continue;
    suspect.sizes_freed_later = memory_.sizes_freed_later(id);
    for (const auto& allocation : allocations) suspect.sizes_freed_later.erase(allocation.bytes);
    outcome.to_confirm.push_back(std::move(suspect));
  }
  watched_.clear();
  return outcome;
}

}  // namespace gpuharness::results
