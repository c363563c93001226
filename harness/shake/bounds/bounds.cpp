#include "harness/shake/bounds/bounds.hpp"

#include <unistd.h>

#include <cstring>

#include "harness/intercept/kernel_info.hpp"

namespace gpuharness::shake {

using journal::AccessSeen;
using journal::MemoryKind;

CUresult Bounds::release(const intercept::ReleaseCall& call, intercept::Next next) {
  const BlockPointer block = call.is_addressable ? blocks_.find(call.address) : nullptr;
  if (!block) return next();
  const intercept::Driver& driver = shaker_.driver;
  const intercept::StreamCaptures& captures = shaker_.process.stream_captures;
  const bool is_valid = call.address == block->extent.address &&
                        call.is_for_pinned == (block->extent.kind == MemoryKind::pinned) &&
                        (call.stream == nullptr || !captures.includes(call.stream));
  if (!is_valid || !blocks_.mark_freed(*block, shaker_.stacks.take()))
    return CUDA_ERROR_INVALID_VALUE;

  const intercept::InternalCalls internal;
  record_memory(*block, journal::MemoryChange::release);
  const bool has_twin = block->slot && block->drivers_own != 0;
  if (call.stream != nullptr) {
    if (has_twin) driver.call("cuMemFreeAsync", block->drivers_own, call.stream);
    freed_.add_when_reached(block, call.stream);
    freed_.collect();
    return CUDA_SUCCESS;
  }
  if (has_twin) driver.call("cuMemFree_v2", block->drivers_own);
  if (captures.maybe_active()) {
    freed_.add_when_reached(block, nullptr);  // A wait would invalidate the capture.
    return CUDA_SUCCESS;
  }
  // cuMemFree waits for the device, unless the memory is stream-ordered.
  const intercept::InContext in_context(driver, block->context);
  const CUresult result = block->is_stream_ordered ? CUDA_SUCCESS : driver.synchronize_context();
  if (!block->is_stream_ordered) freed_.collect_all(block->context);
  freed_.add(block);
  return result;
}

/// A block that was freed in a stream stays mapped until the stream has come that far. A kernel
/// that is still given its address has to wait for that, or it would find the block intact.
CUresult Bounds::launch(const intercept::LaunchCall& call, intercept::Next next) {
  if (freed_.has_waiting() && !call.is_graph) {
    const intercept::InternalCalls internal;
    std::vector<std::uint64_t> words;
    for (const auto argument : intercept::kernel_arguments(call.function, call.arguments)) {
      for (std::size_t at = 0; at + 8 <= argument.size(); at += 8)
        std::memcpy(&words.emplace_back(), argument.data() + at, 8);
    }
    freed_.collect([&](const GuardedBlock& block, std::uint64_t /*waiting_bytes*/) {
      return block.slot && std::any_of(words.begin(), words.end(), [&](std::uint64_t word) {
               return word - block.extent.address < block.extent.bytes;
             });
    });
  }
  return next();
}

/// The driver refuses a copy that leaves a device allocation, and so does this.
bool Bounds::is_refused_copy(const values::Region& region, AccessSeen seen) {
  const BlockPointer block = region.bytes() > 0 ? blocks_.find(region.start) : nullptr;
  if (!block) return false;
  journal::Writer& journal = shaker_.process.journal;
  const AddressRange touched{region.start, region.address_at(region.bytes() - 1) + 1};
  auto bad = blocks_.extent_of(*block).judge(touched, seen, journal);
  if (!bad) return false;
  bad->copied_at = journal.intern(shaker_.stacks.take());
  journal.append(*bad);
  const bool is_refused = block->extent.kind == MemoryKind::device;
  if (!is_refused && seen == AccessSeen::copy_writes) block->is_reported = true;
  return is_refused;
}

CUresult Bounds::copy(const intercept::CopyCall& call, intercept::Next next) {
  const bool reads_wrongly = is_refused_copy(call.from, AccessSeen::copy_reads);
  const bool writes_wrongly = is_refused_copy(call.to, AccessSeen::copy_writes);
  return reads_wrongly || writes_wrongly ? CUDA_ERROR_INVALID_VALUE : next();
}

/// Mapped memory does not end with a context, so the blocks that would have are freed here.
CUresult Bounds::destroy_context(const intercept::DestroyContextCall& call, intercept::Next next) {
  {
    const intercept::InternalCalls internal;
    constexpr os::Seconds limit(5);
    if (!shaker_.process.stream_captures.maybe_active())
      shaker_.process.wait_for_context(call.context, limit);
    for (const BlockPointer& block : blocks_.live()) {
      if (block->context == call.context && !block->is_stream_ordered &&
          blocks_.mark_freed(*block, shaker_.stacks.take()))
        freed_.add(block);
    }
    freed_.collect_all(call.context);
    freed_.give_back_filled(call.context);
    pages_.release_spare_pages();
  }
  return next();
}

void Bounds::begin_case(const std::string& /*name*/, bool /*is_replay_target*/) {
  const std::lock_guard lock(mutex_);
  repeats_.clear();
}

void Bounds::end_case() {
  shaker_.note_left_alone(without_guard_page_, "device allocation", "device allocations",
                          "had a pattern but no guard page, so reads outside were not seen "
                          "(past GPUHARNESS_GUARD_MB, or repeated in a loop)");
  shaker_.note_left_alone(unguarded_, "allocation", "allocations",
                          "could not be guarded, such as those in or during a graph capture");
}

void Bounds::note_case_is_idle() {
  if (shaker_.process.stream_captures.maybe_active()) return;
  const intercept::InternalCalls internal;
  freed_.collect_all(nullptr);
  freed_.give_back_filled(nullptr);
  for (const BlockPointer& block : blocks_.live()) {
    const intercept::InContext in_context(shaker_.driver, block->context);
    if (shaker_.driver.current_context_id() == block->context_id) blocks_.check_pattern(*block);
  }
}

std::optional<Bounds::Allocation> Bounds::allocation_holding(CUdeviceptr address) {
  const BlockPointer block = blocks_.find(address);
  if (!block) return std::nullopt;
  const Extent extent = blocks_.extent_of(*block);
  if (extent.freed_at != nullptr || address - extent.address >= extent.bytes) return std::nullopt;
  return Allocation{extent.address, extent.bytes, block->context, block->drivers_own};
}

bool Bounds::is_held_back(CUdeviceptr address) {
  const BlockPointer block = blocks_.find(address);
  return block && !block->is_stream_ordered && blocks_.extent_of(*block).freed_at != nullptr;
}

void Bounds::release_spare_memory() {
  const intercept::InternalCalls internal;
  pages_.release_spare_pages();
}

void Bounds::require_unmoved(const char* call, CUdeviceptr address) {
  const auto is_moved = [](const BlockPointer& block) {
    return block && block->extent.kind == MemoryKind::device &&
           block->extent.address != block->drivers_own;
  };
  if (address != 0 && !is_moved(blocks_.find(address))) return;
  if (!may_move_device_memory_.exchange(false)) return;
  const auto live = blocks_.live();
  if (std::none_of(live.begin(), live.end(), is_moved)) return;
  const std::string why = std::string(call) + " does not work on memory with guard pages";
  if (shaker_.session.restart) shaker_.session.restart({{"GPUHARNESS_GUARD_MB", "0"}}, why);
  const std::string remark = why + "; GPUHARNESS_GUARD_MB=0 does without them";
  shaker_.process.journal.notice(journal::NoticeKind::lasting_remark, remark);
  os::say(STDERR_FILENO, remark);
}

}  // namespace gpuharness::shake
