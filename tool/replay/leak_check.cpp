#include "tool/replay/leak_check.hpp"

#include "tool/replay/pass.hpp"

namespace gpuharness::replay {
namespace {

/// Gives nothing if the replay did not work, or if the case did not pass in it.
std::optional<Leak> measure_leak(const Diagnosis& diagnosis) {
  try {
    const Replayer replayer(diagnosis.attempt.result, diagnosis.settings, diagnosis.time_limit);
    const ReplayResult replay = replayer.run(Selection::case_twice, protocol::pass::TrackMemory{});
    const bool ran_to_its_end = replay.exit && replay.exit->signal == 0;
    if (!ran_to_its_end || !replay.scope || replay.needs_attention()) return std::nullopt;
    return leak_in(replay.scope->memory, replay.released_later);
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

void note_unchecked_leak(Diagnosis& diagnosis) {
  diagnosis.attempt.result.capture.notes.push_back(
      std::to_string(diagnosis.scope->suspected_leak->bytes) +
      " bytes stay allocated, and no replay could tell whether that is a leak");
  diagnosis.result_changed = true;
}

class LeakCheck : public ReplayPass {
 public:
  bool applies(const Diagnosis& diagnosis) const override {
    return diagnosis.occasion == Occasion::before_verdict && diagnosis.scope->suspected_leak;
  }

  std::optional<Quota> quota(const Diagnosis& /*diagnosis*/) const override {
    return Quota{"leaks"};
  }

  void run(Diagnosis& diagnosis) const override {
    const std::optional<Leak> leak = measure_leak(diagnosis);
    if (!leak) return note_unchecked_leak(diagnosis);
    if (leak->bytes == 0) return;
    analysis::Finding finding = *diagnosis.scope->suspected_leak;
    finding.bytes = leak->bytes;
    finding.message = analysis::leak_message(leak->bytes, leak->allocations);
    diagnosis.scope->add_finding(std::move(finding), results::JudgedScope::FoundBy::replay,
                                 diagnosis.settings.rules);
    diagnosis.result_changed = true;
  }

  void skip(Diagnosis& diagnosis, const std::string& /*why*/) const override {
    note_unchecked_leak(diagnosis);
  }
};

const Registration<LeakCheck> leak_check(40);

}  // namespace

Leak leak_in(const journal::MemoryLedger& second_execution,
             const std::set<std::uint64_t>& released_later) {
  // A cache that replaces its buffers frees as many older ones as it keeps, and so does not grow.
  if (second_execution.older_released().size() >= second_execution.live().size()) return {};
  Leak leak;
  for (const auto& [address, allocation] : second_execution.live()) {
    if (released_later.contains(address)) continue;
    leak.bytes += allocation.bytes;
    ++leak.allocations;
  }
  return leak;
}

}  // namespace gpuharness::replay
