#include "tool/analysis/assembler.hpp"

#include <algorithm>
#include <system_error>

#include "common/journal/writer.hpp"

namespace gpuharness::analysis {
namespace {

/// The journal keeps records in order only within each thread.
void sort_across_threads(journal::Scope& scope) {
  const auto by_number = [](const journal::Launch& a, const journal::Launch& b) {
    return a.number < b.number;
  };
  std::sort(scope.launches.begin(), scope.launches.end(), by_number);
  std::sort(scope.last_launches.begin(), scope.last_launches.end(), by_number);
  std::stable_sort(
      scope.failures.begin(), scope.failures.end(),
      [](const journal::Failure& a, const journal::Failure& b) { return a.time < b.time; });
}

}  // namespace

void Assembler::add_record(const journal::RawRecord& record) {
  if (names_.add(record)) return;
  // The scope of a late record has already been delivered, with that record counted as missing.
  if (record.scope <= last_delivered_) return;

  journal::Scope& scope = open_scopes_[record.scope];
  const auto left_out_before = scope.left_out;
  scope.add(record, limits_);
  if (scope.left_out > left_out_before) reader_.discard_record();
  if (record.tag == journal::Tag::scope_end) last_ended_ = std::max(last_ended_, record.scope);
}

bool Assembler::poll(const Receiver& receive, std::uint64_t most_new_chunks) {
  const auto visit = [this](const journal::RawRecord& record) { add_record(record); };
  const bool has_more = reader_.read(visit, most_new_chunks);
  while (last_ended_ > last_delivered_) {
    // The read that met the end of a scope may have visited other threads' chunks before their
    // last records were written, so one more read is needed.
    const journal::ScopeId ended = last_ended_;
    reader_.read(visit);
    deliver_through(ended, receive);
  }
  return has_more;
}

void Assembler::finish(const Receiver& receive) {
  poll(receive);
  if (!open_scopes_.empty()) {
    // A call that never returned has no record yet. It belongs to the scope that was cut short.
    const journal::ScopeId last = open_scopes_.rbegin()->first;
    for (const auto& call : reader_.calls_in_progress()) {
      const std::string_view bytes(reinterpret_cast<const char*>(&call), sizeof(journal::Call));
      add_record({journal::Tag::call, last, call.thread, bytes});
    }
    deliver_through(last, receive);
  }
  loop_picker_.flush(receive);
}

journal::Scope Assembler::read_child(journal::JournalReader& child) {
  journal::Scope scope;
  const std::uint64_t lost_before = child.header().lost;
  child.read([&](const journal::RawRecord& record) {
    // Each process numbers its streams by itself.
    const bool names_stream = record.tag == journal::Tag::label &&
                              record.as<journal::Label>().what >= journal::Labelled::stream;
    // The child's start-up ends before its one case does, and is the first scope of every journal.
    if (record.tag == journal::Tag::scope_end && record.scope == 1) return;
    if (!names_stream && !names_.add(record)) scope.add(record, {limits_.events});
  });
  if (child.header().lost > lost_before)
    scope.gaps.push_back({"a child's journal could not grow", child.header().lost - lost_before});
  scope.memory.apply_pending(limits_.events);
  sort_across_threads(scope);
  correct_local_memory(scope);
  return scope;
}

void Assembler::deliver_through(journal::ScopeId last, const Receiver& receive) {
  last_delivered_ = last;
  while (!open_scopes_.empty() && open_scopes_.begin()->first <= last) {
    auto node = open_scopes_.extract(open_scopes_.begin());
    journal::Scope& scope = node.mapped();
    scope.id = node.key();
    complete_memory_ledger(scope);
    sort_across_threads(scope);
    correct_local_memory(scope);
    separate_fault_of_earlier_work(scope);
    add_lasting_notices(scope);
    add_journal_gaps(scope);
    loop_picker_.accept(std::move(scope), receive);
  }
}

/// A benchmark allocates its buffers before its timed loop, and the loop's peak memory would mean
/// little without them. The scopes of a benchmark therefore inherit what is already allocated.
void Assembler::complete_memory_ledger(journal::Scope& scope) {
  const bool is_benchmark =
      scope.is(journal::ScopeKind::timed_loop) || scope.is(journal::ScopeKind::between_loops);
  if (is_benchmark) scope.memory.inherit(benchmark_allocations_, scope.begin->time);
  scope.memory.apply_pending(limits_.events);
  if (is_benchmark) benchmark_allocations_ = scope.memory.live();
}

/// CUPTI's figure for local memory leaves out the stack frame, which the test process records
/// separately for each kernel.
void Assembler::correct_local_memory(journal::Scope& scope) const {
  const auto correct = [&](journal::DeviceWork& work) {
    const auto found = names_.local_bytes.find(work.name);
    if (found == names_.local_bytes.end()) return;
    work.local_bytes = std::max(work.local_bytes, found->second);
  };
  for (auto& work : scope.work) correct(work);
  for (auto& [name, kernel] : scope.tally.kernels) correct(kernel.sample);
}

/// A fault that comes while an earlier test's kernel is still running may be that kernel's, so the
/// case that merely noticed it must not fail. The scope stops being a case and is named after both.
/// The supervisor then runs the case again in a fresh process, where any fault is its own.
void Assembler::separate_fault_of_earlier_work(journal::Scope& scope) {
  if (!scope.begin) return;
  const bool may_be_earlier_work =
      scope.fault && left_running_.id != 0 && scope.fault->left_running_in == left_running_.id;
  if (!may_be_earlier_work) {
    if (scope.left_work_running && scope.is(journal::ScopeKind::test))
      left_running_ = {scope.id, scope.begin->name, scope.last_launches};
    return;
  }
  const std::string name = "(work that " + names_.text(left_running_.name) +
                           " left running, during " + names_.text(scope.begin->name) + ")";
  scope.begin->name = journal::id_of(name);
  names_.texts[scope.begin->name] = name;
  scope.begin->kind = journal::ScopeKind::setup;
  scope.begin->file = scope.begin->line = 0;
  scope.failures.clear();  // They only repeat the fault.
  scope.first_failure_after.reset();
  scope.last_launches.insert(scope.last_launches.begin(), left_running_.last_launches.begin(),
                             left_running_.last_launches.end());
}

void Assembler::add_lasting_notices(journal::Scope& scope) {
  const auto from_earlier_scopes = lasting_notices_;
  for (const auto& notice : scope.notices) {
    if (notice.kind == journal::NoticeKind::unavailable ||
        notice.kind == journal::NoticeKind::lasting_remark) {
      lasting_notices_.push_back(notice);
    }
  }
  scope.notices.insert(scope.notices.begin(), from_earlier_scopes.begin(),
                       from_earlier_scopes.end());
}

void Assembler::add_journal_gaps(journal::Scope& scope) {
  const auto& header = reader_.header();
  if (header.lost > reported_lost_records_) {
    const auto cause = std::generic_category().message(static_cast<int>(header.error));
    scope.gaps.push_back(
        {"the journal could not grow: " + cause, header.lost - reported_lost_records_});
  }
  if (reader_.torn_chunks() > reported_torn_chunks_) scope.gaps.push_back({"the journal is torn"});
  if (reader_.has_holes() && scope.left_out > 0) {
    scope.gaps.push_back({"the records past GPUHARNESS_MAX_EVENTS were no longer in the journal"});
  }
  // Set-up often gets no result, so a loss counts as reported only once a case has carried it.
  if (scope.is_case()) {
    reported_lost_records_ = header.lost;
    reported_torn_chunks_ = reader_.torn_chunks();
  }
}

}  // namespace gpuharness::analysis
