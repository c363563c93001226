#include "debughooks/memory_snapshot.hpp"

#include <utility>

#include "common/protocol/packing.hpp"

namespace gpuharness::debughooks {
namespace {

std::string read_device_memory(std::uint64_t address, std::uint64_t bytes) {
  std::string content(bytes, '\0');
  const auto& driver = intercept::Driver::installed();
  if (driver.call("cuMemcpy", content.data(), address, bytes) != CUDA_SUCCESS) content.clear();
  return content;
}

}  // namespace

MemorySnapshots::MemorySnapshots(intercept::ProcessState& process, os::Seconds wait_limit,
                                 intercept::AllocationTracker& allocations,
                                 std::uint64_t byte_limit)
    : Stepper(process, wait_limit),
      allocations_(allocations),
      byte_limit_(byte_limit),
      host_images_(read_device_memory) {}

void MemorySnapshots::update_blocks() {
  const std::uint64_t changes = allocations_.changes();
  if (std::exchange(changes_seen_, changes) == changes) return;
  blocks_ = allocations_.live();
  for (const auto& [context, images] : device_images_) {
    if (images) images->forget_blocks();
  }
}

DeviceImages* MemorySnapshots::images_on_device() {
  unsigned long long context = 0;
  if (intercept::Driver::installed().call("cuCtxGetId", CUcontext{}, &context) != CUDA_SUCCESS)
    return nullptr;
  const auto [entry, is_new] = device_images_.try_emplace(context);
  if (is_new) entry->second = DeviceImages::create();
  return entry->second.get();
}

void MemorySnapshots::before_launch(const intercept::LaunchCall& call) {
  const intercept::InternalCalls internal;
  update_blocks();
  plan_ =
      plan_watch(reachable_buffers(typed_arguments(call), blocks_, layouts_, read_device_memory),
                 blocks_, byte_limit_);
  // The host takes over if the device has no room for the copies.
  images_ = images_on_device();
  if (images_ == nullptr || !images_->take_before(plan_.ranges))
    images_ = host_images_.take_before(plan_.ranges) ? &host_images_ : nullptr;
}

void MemorySnapshots::after_launch(const intercept::LaunchCall& call) {
  const intercept::InternalCalls internal;
  journal::MemorySnapshot snapshot{.launch = call.number, .cut_short = plan_.gaps};
  if (images_ == nullptr || !images_->take_after()) {
    snapshot.cut_short |= protocol::unreadable_memory;
    return process_.journal.append(snapshot);
  }
  std::vector<std::size_t> changed;
  for (std::size_t range = 0; range < plan_.ranges.size(); ++range) {
    const auto digest = images_->digest_if_changed(range, blocks_);
    if (!digest) continue;
    changed.push_back(range);
    snapshot.digest = snapshot.digest * 31 + *digest;
    if (layouts_.of(plan_.buffers[range][0].element).has_unknown_parts) snapshot.untyped = 1;
  }
  const auto writes = non_finite_.search({call.number, plan_, blocks_, *images_}, changed);
  if (images_->has_failed()) snapshot.cut_short |= protocol::unreadable_memory;
  if (!writes.empty()) snapshot.non_finite = process_.journal.intern(protocol::pack(writes));
  process_.journal.append(snapshot);
}

}  // namespace gpuharness::debughooks
