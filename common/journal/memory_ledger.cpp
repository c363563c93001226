#include "common/journal/memory_ledger.hpp"

#include <algorithm>

namespace gpuharness::journal {

void MemoryLedger::add(const Memory& record, std::uint64_t max_points) {
  pending_.push_back(record);
  if (pending_.size() >= (1U << 17)) apply_pending(max_points);
}

void MemoryLedger::inherit(const Allocations& older, std::uint64_t time) {
  if (older.empty()) return;
  for (const auto& [address, allocation] : older) apply(allocation);
  peak_ = std::max(peak_, now_.device_bytes);
  curve_.push_back({time, now_.device_bytes, now_.pinned_bytes});
}

/// A pool's own allocation would otherwise set the peak, whatever the buffers in it need.
void MemoryLedger::drop_allocations_of_pools() {
  std::set<std::uint64_t> pools;
  // NOLINTNEXTLINE(modernize-loop-convert): clang 14 cannot compile std::views::reverse.
  for (auto record = pending_.rbegin(); record != pending_.rend(); ++record) {
    if (record->change == MemoryChange::becomes_pool) {
      pools.insert(record->address);
    } else if (record->change == MemoryChange::allocate && pools.erase(record->address) > 0) {
      record->change = MemoryChange::becomes_pool;
    }
  }
}

void MemoryLedger::apply_pending(std::uint64_t max_points) {
  std::stable_sort(pending_.begin(), pending_.end(),
                   [](const Memory& a, const Memory& b) { return a.time < b.time; });
  drop_allocations_of_pools();
  for (const auto& record : pending_) {
    if (record.change == MemoryChange::context_end) ended_contexts_.insert(record.context);
    if (!apply(record)) {
      if (record.change == MemoryChange::release) older_released_.insert(record.address);
      continue;
    }
    now_.time = record.time;
    peak_ = std::max(peak_, now_.device_bytes);
    if (curve_.size() < max_points) {
      curve_.push_back(now_);
      changes_.push_back(record);
    } else {
      ++left_out_;
    }
  }
  pending_.clear();
}

std::uint64_t& MemoryLedger::level_of(const Memory& allocation) {
  return allocation.kind == MemoryKind::pinned ? now_.pinned_bytes : now_.device_bytes;
}

bool MemoryLedger::apply(const Memory& record) {
  if (record.change == MemoryChange::context_end) {
    return 0 < std::erase_if(live_, [&](const auto& entry) {
             if (entry.second.context != record.context) return false;
             level_of(entry.second) -= entry.second.bytes;
             return true;
           });
  }
  const auto previous = live_.extract(record.address);
  if (previous) level_of(previous.mapped()) -= previous.mapped().bytes;
  if (record.change != MemoryChange::allocate) return !previous.empty();
  live_.emplace(record.address, record);
  level_of(record) += record.bytes;
  return true;
}

}  // namespace gpuharness::journal
