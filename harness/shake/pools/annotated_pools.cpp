#include "harness/shake/pools/annotated_pools.hpp"

#include "harness/shake/memory/memory_poison.hpp"
#include "harness/shake/memory_place.hpp"

namespace gpuharness::shake {

using journal::MemoryChange;
using settings::Shake;

/// A buffer may have the address of its pool, so the journal knows it by a number that is none.
void AnnotatedPools::record(std::uint64_t address, std::uint64_t bytes, MemoryChange change) {
  constexpr std::uint64_t buffer_mark = std::uint64_t{1} << 62;
  if (change != MemoryChange::becomes_pool) address |= buffer_mark;
  journal::Memory memory{
      .time = os::now_ns(), .address = address, .bytes = bytes, .change = change};
  if (shaker_.session.record_memory && shaker_.session.record_memory(memory, nullptr)) return;
  journal::Writer& journal = shaker_.process.journal;
  if (change == MemoryChange::allocate) {
    memory.correlation = ++last_correlation_;
    journal.append(journal::CallNote{journal.intern(shaker_.stacks.take()), memory.correlation,
                                     journal::CallDetail::stack});
  }
  journal.append(memory);
}

/// A pool that has missed one fill no longer has its pattern everywhere.
bool AnnotatedPools::may_fill(Pool& pool) {
  if (!pool.has_pattern && !shaker_.settings.shaking(Shake::memory)) return false;
  shaker_.hold.end();
  if (shaker_.wait_until_idle()) return true;
  pool.has_pattern = false;
  ++unfilled_;
  return false;
}

void AnnotatedPools::fill(AddressRange range, std::uint8_t value) {
  shaker_.side_stream.fill(range.begin, value, range.end - range.begin);
  shaker_.side_stream.finish();
}

void AnnotatedPools::check(Pool& pool, AddressRange unused) {
  if (!pool.has_pattern) return;
  const auto damage =
      damage_in(shaker_.side_stream.read(unused.begin, unused.end - unused.begin), unused.begin);
  if (!damage) return;
  fill(*damage, pattern_byte);
  journal::Writer& journal = shaker_.process.journal;
  const auto missed = pool.layout.missed_at(damage->begin);
  if (const auto bad =
          missed ? missed->judge(*damage, journal::AccessSeen::in_pattern, journal) : std::nullopt)
    journal.append(*bad);
}

void AnnotatedPools::check_around(Pool& pool, AddressRange range) {
  for (const AddressRange margin : pool.layout.margins_of(range)) check(pool, margin);
}

void AnnotatedPools::take_into_use(Pool& pool, AddressRange range) {
  if (!may_fill(pool)) return;
  check(pool, {range.begin, std::min(range.end, range.begin + margin_bytes)});
  if (shaker_.settings.shaking(Shake::memory) &&
      shaker_.disturbances.admit(Shake::memory, journal::Operation::allocation,
                                 range.end - range.begin))
    fill(range, poison_byte);
}

void AnnotatedPools::take_out_of_use(Pool& pool, AddressRange range) {
  if (!pool.is_device_memory || !may_fill(pool)) return;
  check_around(pool, range);
  if (pool.has_pattern) {
    fill(range, pattern_byte);
    pool.freed_in_case.insert(range.begin);
  } else if (shaker_.disturbances.admit(Shake::memory, journal::Operation::release,
                                        range.end - range.begin)) {
    fill(range, poison_byte);
  }
}

std::uint64_t AnnotatedPools::add_pool(std::uint64_t address, std::uint64_t bytes) {
  const intercept::InternalCalls internal;
  const std::lock_guard lock(mutex_);
  Pool& pool =
      pools_.emplace(++last_pool_, Pool{PoolLayout({address, address + bytes})}).first->second;
  const Place place = place_of(shaker_.driver, address);
  if (place == Place::pageable) {
    pools_.erase(last_pool_);
    return last_pool_;
  }
  shaker_.driver.current_context(&pool.context);
  pool.context_id = shaker_.driver.current_context_id();
  pool.is_device_memory = place == Place::device;
  pool.has_pattern = pool.is_device_memory && shaker_.settings.shaking(Shake::bounds);
  if (pool.has_pattern && may_fill(pool)) {
    pool.has_pattern = shaker_.side_stream.fill(address, pattern_byte, bytes);
    shaker_.side_stream.finish();
  }
  record(address, bytes, MemoryChange::becomes_pool);
  return last_pool_;
}

/// The buffers that are still live are not recorded as freed, because they have leaked.
void AnnotatedPools::remove_pool(std::uint64_t pool) {
  const intercept::InternalCalls internal;
  const std::lock_guard lock(mutex_);
  auto removed = pools_.extract(pool);
  // The program may have freed the pool's memory already, and the driver then refuses each read.
  if (removed && removed.mapped().has_pattern && may_fill(removed.mapped()))
    check_all(removed.mapped());
}

void AnnotatedPools::free_buffer(Pool& pool, std::uint64_t address) {
  const Extent buffer = *pool.layout.live_at(address);
  const intercept::InContext in_context(shaker_.driver, pool.context);
  take_out_of_use(pool, {buffer.address, buffer.end()});
  pool.layout.mark_freed(address, shaker_.stacks.take());
  record(address, buffer.bytes, MemoryChange::release);
}

void AnnotatedPools::reset_pool(std::uint64_t pool) {
  const intercept::InternalCalls internal;
  const std::lock_guard lock(mutex_);
  const auto found = pools_.find(pool);
  while (found != pools_.end() && !found->second.layout.live().empty())
    free_buffer(found->second, found->second.layout.live().begin()->first);
}

void AnnotatedPools::add_buffer(std::uint64_t pool, std::uint64_t address, std::uint64_t bytes) {
  const intercept::InternalCalls internal;
  const std::lock_guard lock(mutex_);
  const auto found = pools_.find(pool);
  if (found == pools_.end() || bytes == 0) return;
  PoolLayout& layout = found->second.layout;
  if (!layout.holds(address) || bytes > layout.range().end - address) return;
  const intercept::InContext in_context(shaker_.driver, found->second.context);
  take_into_use(found->second, {address, address + bytes});
  layout.add({address, bytes, journal::MemoryKind::device, &shaker_.stacks.take()});
  record(address, bytes, MemoryChange::allocate);
}

/// A pool may lie in a buffer of another, so the newest comes first.
AnnotatedPools::Pool* AnnotatedPools::pool_with_buffer(std::uint64_t address) {
  // NOLINTNEXTLINE(modernize-loop-convert): clang 14 cannot compile std::views::reverse.
  for (auto pool = pools_.rbegin(); pool != pools_.rend(); ++pool) {
    if (pool->second.layout.live_at(address) != nullptr) return &pool->second;
  }
  return nullptr;
}

void AnnotatedPools::resize_buffer(std::uint64_t address, std::uint64_t bytes) {
  const intercept::InternalCalls internal;
  const std::lock_guard lock(mutex_);
  Pool* pool = pool_with_buffer(address);
  if (pool == nullptr || bytes > pool->layout.range().end - address) return;
  if (bytes == 0) return free_buffer(*pool, address);
  Extent buffer = *pool->layout.live_at(address);
  const intercept::InContext in_context(shaker_.driver, pool->context);
  if (bytes > buffer.bytes) take_into_use(*pool, {buffer.end(), address + bytes});
  if (bytes < buffer.bytes) take_out_of_use(*pool, {address + bytes, buffer.end()});
  buffer.bytes = bytes;
  pool->layout.add(buffer);
  record(address, bytes, MemoryChange::allocate);
}

void AnnotatedPools::remove_buffer(std::uint64_t address) {
  const intercept::InternalCalls internal;
  const std::lock_guard lock(mutex_);
  if (Pool* pool = pool_with_buffer(address)) free_buffer(*pool, address);
}

void AnnotatedPools::end_case() {
  shaker_.note_left_alone(unfilled_, "buffer", "buffers",
                          "of an annotated pool could not be filled, because the device was busy, "
                          "and that pool is no longer checked for overruns");
}

void AnnotatedPools::check_all(Pool& pool) {
  const intercept::InContext in_context(shaker_.driver, pool.context);
  const auto freed = std::exchange(pool.freed_in_case, {});
  if (shaker_.driver.current_context_id() != pool.context_id) return;
  for (const auto& [address, buffer] : pool.layout.live())
    check_around(pool, {address, buffer.end()});
  for (const std::uint64_t address : freed) {
    if (pool.layout.is_unused(address)) check(pool, pool.layout.margins_of({address, address})[1]);
  }
}

void AnnotatedPools::note_case_is_idle() {
  const std::lock_guard lock(mutex_);
  if (pools_.empty()) return;
  const intercept::InternalCalls internal;
  for (auto& [number, pool] : pools_) {
    if (pool.has_pattern) check_all(pool);
  }
}

void AnnotatedPools::add_forbidden_ranges(std::vector<AddressRange>& ranges) {
  const std::lock_guard lock(mutex_);
  for (const auto& [number, pool] : pools_) {
    if (!pool.has_pattern) continue;
    for (const AddressRange unused : pool.layout.unused_ranges()) ranges.push_back(unused);
  }
}

std::optional<Extent> AnnotatedPools::missed_at(std::uint64_t address) {
  const std::lock_guard lock(mutex_);
  // NOLINTNEXTLINE(modernize-loop-convert): clang 14 cannot compile std::views::reverse.
  for (auto pool = pools_.rbegin(); pool != pools_.rend(); ++pool) {
    if (pool->second.layout.holds(address)) return pool->second.layout.missed_at(address);
  }
  return std::nullopt;
}

}  // namespace gpuharness::shake
