#include "tool/replay/leak_check.hpp"

#include <set>

namespace gpuharness::replay {
namespace {

/// Memory counts as never freed only if the replay's tear-down and static destructors have run.
std::string why_leak_replay_is_void(const ReplayResult& replay) {
  if (!replay.exit) return "the replay ran out of time";
  const bool ended_in_a_case = !replay.cases.empty() && !replay.cases.back().ended;
  if (replay.cases.empty() || ended_in_a_case || replay.exit->signal != 0) {
    return "the replay ended early, " + replay.ending();
  }
  return replay.saw_allocations ? "" : "the replay saw no allocation at all";
}

}  // namespace

os::Strings case_names_of(const results::LeakSuspects& suspects) {
  os::Strings names;
  std::set<std::string> seen;
  for (const auto& suspect : suspects) {
    if (seen.insert(suspect.ref.name).second) names.push_back(suspect.ref.name);
  }
  return names;
}

ReplayResult replay_leak_suspects(const results::LeakSuspects& suspects,
                                  const settings::Settings& settings, os::Seconds time_limit) {
  const results::LeakSuspect& first = suspects.at(0);
  const Replayer replayer(*first.invocation, case_names_of(suspects), first.ref.first_seed,
                          settings, time_limit);
  return replayer.run(Selection::named_cases_twice, protocol::pass::TrackMemory{});
}

LeakCheck::LeakCheck(const ReplayResult& replay)
    : why_nothing_is_known_(why_leak_replay_is_void(replay)), memory_(replay.memory) {
  if (!why_nothing_is_known_.empty()) return;
  for (const auto& execution : replay.cases) executions_[execution.name].push_back(execution);
  kept_ = replay.memory.by_scope();
  results::keep_programs_own(kept_, replay.names, stacks_);
}

analysis::KeptAllocations LeakCheck::left_by(const CaseExecution& execution) const {
  const auto found = kept_.find(execution.scope);
  return found == kept_.end() ? analysis::KeptAllocations{} : found->second;
}

LeakCheck::Answer LeakCheck::about(const results::LeakSuspect& suspect) const {
  if (!why_nothing_is_known_.empty()) return {why_nothing_is_known_};
  const auto found = executions_.find(suspect.ref.name);
  if (found == executions_.end() || found->second.size() < 2) {
    return {"the replay did not run the case twice"};
  }
  const CaseExecution& first = found->second[0];
  const CaseExecution& second = found->second[1];
  if (!first.passed || !second.passed) return {"the case did not pass both times in the replay"};

  analysis::KeptAllocations leaked =
      analysis::repeated_allocations(left_by(first), left_by(second), second.freed_older_memory);
  leaked = analysis::without_replacements(std::move(leaked), memory_.calls_freed_later(first.scope),
                                          memory_.calls_freed_later(second.scope));
  // The case that freed this memory in the recorded run may have had no part in the replay.
  std::erase_if(leaked, [&](const analysis::KeptAllocation& allocation) {
    return suspect.sizes_freed_later.contains(allocation.bytes);
  });
  return {.leaked = std::move(leaked)};
}

}  // namespace gpuharness::replay
