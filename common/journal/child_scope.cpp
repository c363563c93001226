// Makes the records of a child process a part of a scope of the test process.
#include <algorithm>

#include "common/journal/scope.hpp"

namespace gpuharness::journal {
namespace {

void add_sums_of(const Scope& child, Tally& tally) {
  const Tally& other = child.tally;
  for (const auto& [name, kernel] : other.kernels) {
    KernelTally& sum = tally.kernels[name];
    sum.launched += kernel.launched;
    sum.delivered += kernel.delivered;
    sum.replayed += kernel.replayed;
    sum.timing.add(kernel.timing);
    if (sum.sample.name == 0) sum.sample = kernel.sample;
  }
  for (const auto& [name, timing] : other.calls) tally.calls[name].add(timing);
  tally.launches += other.launches;
  tally.graph_launches += other.graph_launches;
  tally.copies += other.copies;
  tally.copied_bytes += other.copied_bytes;
  tally.memsets += other.memsets;
  tally.untimed += other.untimed;
  tally.threads.insert(other.threads.begin(), other.threads.end());
  for (const DeviceWork& work : child.work) {
    if (work.timed()) tally.busy.add(work.start, work.end);
  }
}

void move_records(auto& from, auto& to) {
  to.insert(to.end(), from.begin(), from.end());
  from.clear();
}

}  // namespace

void Timing::add(const Timing& other) {
  if (other.count == 0) return;
  min_ns = count == 0 ? other.min_ns : std::min(min_ns, other.min_ns);
  max_ns = std::max(max_ns, other.max_ns);
  total_ns += other.total_ns;
  count += other.count;
}

void Scope::add_child(ChildScope child) {
  Scope& records = child.records;
  add_sums_of(records, tally);
  move_records(records.notices, notices);
  move_records(records.gaps, gaps);
  move_records(records.bad_accesses, bad_accesses);
  move_records(records.counted_functions, counted_functions);
  move_records(records.line_counts, line_counts);
  // The busy time lacks the work that was left out, so the totals are not exact either.
  if (records.left_out > 0)
    gaps.push_back({child.title + " has events past GPUHARNESS_MAX_EVENTS", records.left_out});
  records.begin = begin;
  last_time = std::max(last_time, records.last_time);
  children.push_back(std::move(child));
}

}  // namespace gpuharness::journal
