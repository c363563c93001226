#include "harness/shake/bounds/freed_blocks.hpp"

#include <thread>

namespace gpuharness::shake {
namespace {

/// Removes and gives the items that `is_taken` accepts.
template <class Item>
std::vector<Item> take_if(std::deque<Item>& items, const auto& is_taken) {
  std::vector<Item> taken;
  std::erase_if(items, [&](const Item& item) {
    if (!is_taken(item)) return false;
    taken.push_back(item);
    return true;
  });
  return taken;
}

/// Appends a block, and gives the oldest if there are then too many.
BlockPointer push_out(std::deque<BlockPointer>& blocks, const BlockPointer& block,
                      std::size_t most) {
  blocks.push_back(block);
  if (blocks.size() <= most) return nullptr;
  BlockPointer oldest = std::move(blocks.front());
  blocks.pop_front();
  return oldest;
}

}  // namespace

void FreedBlocks::give_back(const BlockPointer& block, bool is_filled) {
  const intercept::Driver& driver = shaker_.driver;
  const intercept::InContext in_context(driver, block->context);
  const bool is_gone =
      !block->is_stream_ordered && driver.current_context_id() != block->context_id;
  if (is_filled && !is_gone) blocks_.check_pattern(*block, true);
  blocks_.remove(block);
  if (is_gone) return;
  const bool is_pinned = block->extent.kind == journal::MemoryKind::pinned;
  driver.call(is_pinned ? "cuMemFreeHost" : "cuMemFree_v2", block->drivers_own);
}

void FreedBlocks::add(const BlockPointer& block) {
  const intercept::InContext in_context(shaker_.driver, block->context);
  blocks_.check_pattern(*block);
  if (block->slot) {
    pages_.unmap(*block->slot);
    std::unique_lock lock(mutex_);
    const BlockPointer oldest = push_out(unmapped_, block, most_unmapped);
    lock.unlock();
    if (!oldest) return;
    blocks_.remove(oldest);
    pages_.give_back_addresses(*oldest->slot);
  } else if (block->is_stream_ordered || block->extent.bytes > largest_filled) {
    // A pool's statistics would show a block that is held back.
    give_back(block, false);
  } else if (block->is_repeat && !block->is_reported) {
    std::unique_lock lock(mutex_);
    const BlockPointer oldest = push_out(spare_, block, most_filled);
    lock.unlock();
    if (oldest) give_back(oldest, false);
  } else {
    blocks_.fill(*block);
    std::unique_lock lock(mutex_);
    const BlockPointer oldest = push_out(filled_, block, most_filled);
    lock.unlock();
    if (oldest) give_back(oldest, true);
  }
}

void FreedBlocks::add_when_reached(const BlockPointer& block, CUstream stream) {
  const intercept::Driver& driver = shaker_.driver;
  Waiting waiting{block};
  // Giving other memory to the driver waits for the device, which only a blocking free may do.
  const bool may_be_collected = block->slot || block->is_stream_ordered;
  if (stream != nullptr && may_be_collected &&
      driver.call("cuEventCreate", &waiting.reached, unsigned{CU_EVENT_DISABLE_TIMING}) ==
          CUDA_SUCCESS &&
      driver.call("cuEventRecord", waiting.reached, stream) != CUDA_SUCCESS) {
    driver.call("cuEventDestroy_v2", std::exchange(waiting.reached, nullptr));
  }
  const std::lock_guard lock(mutex_);
  waiting_.push_back(waiting);
  waiting_count_ = waiting_.size();
}

void FreedBlocks::stop_waiting(const Waiting& waiting) {
  if (waiting.reached != nullptr) shaker_.driver.call("cuEventDestroy_v2", waiting.reached);
  add(waiting.block);
}

void FreedBlocks::collect(
    const std::function<bool(const GuardedBlock&, std::uint64_t)>& is_wanted) {
  constexpr os::Seconds patience(0.25);
  if (!has_waiting() || shaker_.process.stream_captures.maybe_active()) return;
  bool wants_more = true;
  for (const os::Stopwatch watch; wants_more && watch.elapsed() < patience;
       std::this_thread::yield()) {
    std::unique_lock lock(mutex_);
    std::uint64_t bytes = 0;
    // Most blocks are freed in one stream, so the first that is not reached ends the search.
    bool has_met_unreached = false;
    const auto reached = take_if(waiting_, [&](const Waiting& waiting) {
      if (waiting.reached == nullptr) return false;
      const bool is_asked = !has_met_unreached || (is_wanted && is_wanted(*waiting.block, 0));
      if (is_asked && shaker_.driver.call("cuEventQuery", waiting.reached) != CUDA_ERROR_NOT_READY)
        return true;
      has_met_unreached = true;
      bytes += waiting.block->extent.bytes;
      return false;
    });
    waiting_count_ = waiting_.size();
    wants_more = is_wanted && std::any_of(waiting_.begin(), waiting_.end(), [&](const auto& each) {
                   return each.reached != nullptr && is_wanted(*each.block, bytes);
                 });
    lock.unlock();
    for (const Waiting& waiting : reached) stop_waiting(waiting);
  }
}

void FreedBlocks::collect_all(CUcontext context) {
  if (!has_waiting()) return;
  std::unique_lock lock(mutex_);
  const auto reached = take_if(waiting_, [&](const Waiting& waiting) {
    return context == nullptr || waiting.block->context == context;
  });
  waiting_count_ = waiting_.size();
  lock.unlock();
  for (const Waiting& waiting : reached) stop_waiting(waiting);
}

BlockPointer FreedBlocks::take_spare(const GuardedBlock& wanted) {
  const std::lock_guard lock(mutex_);
  const auto found = std::find_if(spare_.begin(), spare_.end(), [&](const BlockPointer& block) {
    return block->context_id == wanted.context_id && block->extent.bytes == wanted.extent.bytes &&
           block->extent.allocated_at == wanted.extent.allocated_at;
  });
  if (found == spare_.end()) return nullptr;
  BlockPointer spare = std::move(*found);
  spare_.erase(found);
  return spare;
}

void FreedBlocks::give_back_filled(CUcontext context) {
  const auto is_of_context = [&](const BlockPointer& block) {
    return context == nullptr || block->context == context;
  };
  std::unique_lock lock(mutex_);
  const auto filled = take_if(filled_, is_of_context);
  const auto spare = take_if(spare_, is_of_context);
  lock.unlock();
  for (const BlockPointer& block : filled) give_back(block, true);
  for (const BlockPointer& block : spare) give_back(block, false);
}

}  // namespace gpuharness::shake
