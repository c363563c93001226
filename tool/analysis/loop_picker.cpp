#include "tool/analysis/loop_picker.hpp"

namespace gpuharness::analysis {
namespace {

/// A benchmark that checks its result after the loop fails in a scope with nothing else in it.
void move_failure(journal::Scope& from, journal::Scope& to) {
  to.id = from.id;
  to.end->status = from.end->status;
  to.failures = std::move(from.failures);
  for (auto& failure : to.failures) {
    failure.launches_before = to.tally.launches;
    failure.time = to.end->time;
  }
}

}  // namespace

void LoopPicker::accept(journal::Scope&& scope, const Receiver& receive) {
  if (!scope.is(journal::ScopeKind::timed_loop)) {
    if (scope.is(journal::ScopeKind::between_loops) && !scope.needs_attention()) return;
    flush(receive);
    return receive(std::move(scope));
  }
  if (held_ && held_->begin->name != scope.begin->name) flush(receive);
  const bool eventful = scope.needs_attention();
  if (held_ && eventful && scope.end && !scope.fault && scope.tally.launches == 0) {
    move_failure(scope, *held_);
  } else if (!held_ || eventful || scope.end->iterations >= held_->end->iterations) {
    if (held_ && !eventful && scope.end->iterations == held_->end->iterations) {
      scope.repeats_busy_ns = std::move(held_->repeats_busy_ns);
    }
    if (!eventful && scope.tally.untimed == 0)
      scope.repeats_busy_ns.push_back(scope.tally.busy.total());
    held_ = std::move(scope);
  }
  if (eventful) flush(receive);
}

void LoopPicker::flush(const Receiver& receive) {
  if (auto scope = std::exchange(held_, std::nullopt)) receive(std::move(*scope));
}

}  // namespace gpuharness::analysis
