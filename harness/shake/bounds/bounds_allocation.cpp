// The members of Bounds that make a block. What it does with blocks from then on is in bounds.cpp.
#include "harness/shake/bounds/bounds.hpp"
#include "harness/shake/memory_place.hpp"

namespace gpuharness::shake {

using journal::MemoryKind;

/// CUPTI does not see the program's allocation, because the harness makes the driver's calls.
void Bounds::record_memory(const GuardedBlock& block, journal::MemoryChange change) const {
  if (!shaker_.session.record_memory) return;
  const auto device = static_cast<std::uint32_t>(shaker_.driver.current_device().value_or(0));
  shaker_.session.record_memory({.time = os::now_ns(),
                                 .address = block.extent.address,
                                 .bytes = block.extent.bytes,
                                 .device = device,
                                 .change = change,
                                 .kind = block.extent.kind},
                                block.is_stream_ordered ? nullptr : block.context);
}

bool Bounds::is_repeated_too_often(const Extent& extent) {
  const std::lock_guard lock(mutex_);
  return ++repeats_[{extent.allocated_at, extent.bytes}] > guarded_repeats;
}

bool Bounds::put_in_slot(GuardedBlock& block, const intercept::AllocationCall& call,
                         CUdevice device) {
  constexpr std::uint64_t pitch_alignment = 512;
  const std::uint64_t alignment = call.is_pitched ? pitch_alignment : shaker_.settings.alignment;
  const std::uint64_t aligned = (call.bytes + alignment - 1) / alignment * alignment;
  const bool has_twin = call.is_pitched || block.is_stream_ordered;
  block.slot = pages_.map(device, aligned + margin_bytes, has_twin ? 0 : call.bytes);
  if (!block.slot) return false;
  const CUdeviceptr end = block.slot->mapped + block.slot->mapped_bytes;
  block.extent.address = end - aligned;
  block.zone = {block.slot->begin(), block.slot->end()};
  block.pattern = {block.extent.address - margin_bytes, end};
  return true;
}

/// The margins are such that the block is aligned as it would have been.
CUresult Bounds::pad(GuardedBlock& block, const intercept::AllocationCall& call,
                     intercept::Next next) {
  const bool may_move = call.kind != MemoryKind::device || may_move_device_memory_;
  // Each new page of managed or pinned memory is slow to come by, so small blocks share theirs.
  constexpr std::uint64_t small_margin_bytes = 512;
  const bool is_small = call.kind != MemoryKind::device && call.bytes < margin_bytes / 2;
  const std::uint64_t margin = is_small ? small_margin_bytes : margin_bytes;
  const std::uint64_t before = may_move ? margin : 0;
  call.padding = before + margin;
  CUresult result = next();
  if (result == CUDA_ERROR_OUT_OF_MEMORY && pages_.release_spare_pages()) result = next();
  if (result != CUDA_SUCCESS) return result;
  block.drivers_own = *call.address;
  block.extent.address = block.drivers_own + before;
  block.zone = block.pattern = {block.drivers_own, block.drivers_own + call.bytes + call.padding};
  if (call.kind == MemoryKind::device) ++without_guard_page_;
  return result;
}

/// This saves a loop the driver's allocation and release, and the writing of the pattern.
bool Bounds::put_in_spare(GuardedBlock& block) {
  const BlockPointer spare = freed_.take_spare(block);
  if (!spare) return false;
  block.drivers_own = spare->drivers_own;
  block.extent.address = spare->extent.address;
  block.zone = block.pattern = spare->pattern;
  ++without_guard_page_;
  return true;
}

CUresult Bounds::hand_out(const BlockPointer& block, const intercept::AllocationCall& call) {
  blocks_.add(block);
  record_memory(*block, journal::MemoryChange::allocate);
  *call.address = block->extent.address;
  return CUDA_SUCCESS;
}

CUresult Bounds::allocate(const intercept::AllocationCall& call, intercept::Next next) {
  constexpr std::uint64_t largest_request = std::uint64_t{1} << 48;
  const intercept::Driver& driver = shaker_.driver;
  const auto device = driver.current_device();
  if (!call.is_addressable || call.address == nullptr || call.bytes == 0 ||
      call.bytes > largest_request || !device)
    return next();
  if (shaker_.process.stream_captures.maybe_active()) {
    ++unguarded_;
    return next();
  }
  const bool is_on_device = call.kind == MemoryKind::device;
  if (CUdevice first = -1;
      is_on_device && !first_device_.compare_exchange_strong(first, *device) && first != *device)
    require_unmoved("a copy between two GPUs", 0);

  const intercept::InternalCalls internal;
  const auto block = std::make_shared<GuardedBlock>();
  block->extent = {0, call.bytes, call.kind, &shaker_.stacks.take()};
  driver.current_context(&block->context);
  block->context_id = driver.current_context_id();
  block->is_stream_ordered = call.stream != nullptr;
  // A host that runs far ahead of its streams must not pile up blocks that it has freed.
  constexpr std::uint64_t most_waiting_bytes = 1 << 30;
  freed_.collect(
      [](const GuardedBlock&, std::uint64_t bytes) { return bytes > most_waiting_bytes; });

  // The size of a pitched allocation is known only once the driver has chosen the pitch.
  if (call.is_pitched) {
    if (const CUresult result = next(); result != CUDA_SUCCESS) return result;
    block->drivers_own = block->extent.address = *call.address;
    block->extent.bytes = call.bytes;
  }
  const bool is_repeat = is_on_device && is_repeated_too_often(block->extent);
  if (is_on_device && may_move_device_memory_ && !is_repeat) put_in_slot(*block, call, *device);
  block->is_repeat = is_repeat && may_move_device_memory_ && !call.is_pitched;
  if (block->is_repeat && put_in_spare(*block)) return hand_out(block, call);
  if (block->slot && block->is_stream_ordered) {
    const CUresult result = next();
    block->drivers_own = *call.address;
    if (result != CUDA_SUCCESS || !is_on(driver, block->drivers_own, *device)) {
      pages_.unmap(*block->slot);
      pages_.give_back_addresses(*std::exchange(block->slot, std::nullopt));
      if (result != CUDA_SUCCESS) return result;
      block->extent.address = block->drivers_own;
    }
  } else if (!block->slot && !call.is_pitched) {
    if (const CUresult result = pad(*block, call, next); result != CUDA_SUCCESS) return result;
  }
  if (!block->slot && call.padding == 0) {
    ++unguarded_;
    block->zone = block->pattern = {block->extent.address, block->extent.end()};
  }

  blocks_.write_margins(*block, block->slot ? nullptr : call.stream);
  // Poison for stream-ordered memory is queued in that stream, and has to come after these fills.
  if (block->is_stream_ordered) shaker_.side_stream.finish();
  return hand_out(block, call);
}

}  // namespace gpuharness::shake
