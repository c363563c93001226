#include "tool/analysis/assembler.hpp"

#include <algorithm>
#include <system_error>

namespace gpuharness::analysis {

void Assembler::accept(const journal::RawRecord& record) {
  // A straggler for a scope that is closed has been counted as missing.
  if (names_.add(record) || record.scope <= handed_over_) return;
  journal::Scope& scope = open_[record.scope];
  const auto left_out = scope.left_out;
  scope.add(record, limits_);
  if (scope.left_out > left_out) reader_.discard_record();
  if (record.tag == journal::Tag::scope_end) ended_ = std::max(ended_, record.scope);
}

bool Assembler::poll(const Receiver& receive, std::uint64_t most_new_chunks) {
  const auto visit = [this](const journal::RawRecord& record) { accept(record); };
  const bool more = reader_.read(visit, most_new_chunks);
  while (ended_ > handed_over_) {
    // The pass that met the end may have been too early for other threads' last records.
    const journal::ScopeId ended = ended_;
    reader_.read(visit);
    hand_over_through(ended, receive);
  }
  return more;
}

void Assembler::finish(const Receiver& receive) {
  poll(receive);
  if (open_.empty()) return loops_.flush(receive);
  const journal::ScopeId last = open_.rbegin()->first;
  for (const auto& call : reader_.calls_in_progress()) {
    const std::string_view bytes(reinterpret_cast<const char*>(&call), sizeof(journal::Call));
    accept({journal::Tag::call, last, call.thread, bytes});
  }
  hand_over_through(last, receive);
  loops_.flush(receive);
}

void Assembler::hand_over_through(journal::ScopeId last, const Receiver& receive) {
  handed_over_ = last;
  while (!open_.empty() && open_.begin()->first <= last) {
    auto node = open_.extract(open_.begin());
    journal::Scope& scope = node.mapped();
    scope.id = node.key();
    settle_memory(scope);
    const auto by_number = [](const journal::Launch& a, const journal::Launch& b) {
      return a.number < b.number;
    };
    std::sort(scope.launches.begin(), scope.launches.end(), by_number);
    std::sort(scope.last_launches.begin(), scope.last_launches.end(), by_number);
    std::stable_sort(
        scope.failures.begin(), scope.failures.end(),
        [](const journal::Failure& a, const journal::Failure& b) { return a.time < b.time; });
    add_kernel_facts(scope);
    add_losses(scope);
    loops_.accept(std::move(scope), receive);
  }
}

/// A benchmark's buffers are made before its loop, and its peak would mean little without them.
void Assembler::settle_memory(journal::Scope& scope) {
  const bool benchmark =
      scope.is(journal::ScopeKind::timed_loop) || scope.is(journal::ScopeKind::between_loops);
  if (benchmark) scope.memory.inherit(held_by_set_up_, scope.begin->time);
  scope.memory.apply_pending(limits_.events);
  if (benchmark) held_by_set_up_ = scope.memory.live();
}

void Assembler::add_kernel_facts(journal::Scope& scope) const {
  const auto complete = [&](journal::DeviceWork& work) {
    const auto found = names_.local_bytes.find(work.name);
    if (found != names_.local_bytes.end())
      work.local_bytes = std::max(work.local_bytes, found->second);
  };
  for (auto& work : scope.work) complete(work);
  for (auto& [name, kernel] : scope.tally.kernels) complete(kernel.sample);
}

void Assembler::add_losses(journal::Scope& scope) {
  const auto inherited = lasting_;
  for (const auto& notice : scope.notices) {
    if (notice.kind == journal::NoticeKind::unavailable ||
        notice.kind == journal::NoticeKind::lasting_remark) {
      lasting_.push_back(notice);
    }
  }
  scope.notices.insert(scope.notices.begin(), inherited.begin(), inherited.end());

  const auto& header = reader_.header();
  if (header.lost > lost_) {
    const auto cause = std::generic_category().message(static_cast<int>(header.error));
    scope.gaps.push_back({"the journal could not grow: " + cause, header.lost - lost_});
  }
  if (reader_.torn_chunks() > torn_) scope.gaps.push_back({"the journal is torn"});
  if (reader_.has_holes() && scope.left_out > 0) {
    scope.gaps.push_back({"the records past GPUHARNESS_MAX_EVENTS were no longer in the journal"});
  }
  // Set-up that is thrown away must not take the news of a loss with it.
  if (scope.is_case()) {
    lost_ = header.lost;
    torn_ = reader_.torn_chunks();
  }
}

}  // namespace gpuharness::analysis
