#include "tool/analysis/loop_picker.hpp"

#include <utility>

namespace gpuharness::analysis {
namespace {

/// A benchmark that checks its result after its loop fails in a scope that holds no GPU work.
bool failed_after_loop(const journal::Scope& scope) {
  return scope.end && !scope.fault && scope.tally.launches == 0;
}

/// Moves such a failure to the end of the loop whose result was checked.
void move_failure(journal::Scope& from, journal::Scope& loop) {
  loop.id = from.id;
  loop.end->status = from.end->status;
  loop.failures = std::move(from.failures);
  for (auto& failure : loop.failures) {
    failure.launches_before = loop.tally.launches;
    failure.time = loop.end->time;
  }
}

}  // namespace

void LoopPicker::accept(journal::Scope&& scope, const Receiver& receive) {
  if (!scope.is(journal::ScopeKind::timed_loop)) {
    if (scope.is(journal::ScopeKind::between_loops) && !scope.needs_attention()) return;
    flush(receive);
    receive(std::move(scope));
    return;
  }

  const bool is_next_benchmark = best_loop_ && best_loop_->begin->name != scope.begin->name;
  if (is_next_benchmark) flush(receive);
  if (!scope.needs_attention() && scope.end->status == journal::Status::skipped) {
    best_loop_ = std::move(scope);  // The library reports none of the loops that came before.
    return;
  }
  if (!scope.needs_attention()) {
    keep_if_longest(std::move(scope));
    return;
  }
  if (best_loop_ && failed_after_loop(scope)) {
    move_failure(scope, *best_loop_);
  } else {
    best_loop_ = std::move(scope);
  }
  flush(receive);
}

/// Loops with equally many iterations are repetitions, and the kept loop lists the time of each.
void LoopPicker::keep_if_longest(journal::Scope&& loop) {
  if (best_loop_) {
    if (loop.end->iterations < best_loop_->end->iterations) return;
    if (loop.end->iterations == best_loop_->end->iterations) {
      loop.repeats_busy_ns = std::move(best_loop_->repeats_busy_ns);
    }
  }
  if (loop.tally.untimed == 0) loop.repeats_busy_ns.push_back(loop.tally.busy.total());
  best_loop_ = std::move(loop);
}

void LoopPicker::flush(const Receiver& receive) {
  if (auto loop = std::exchange(best_loop_, std::nullopt)) receive(std::move(*loop));
}

}  // namespace gpuharness::analysis
