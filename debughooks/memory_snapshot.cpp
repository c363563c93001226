#include "debughooks/memory_snapshot.hpp"

#include "common/os/signature.hpp"
#include "debughooks/element_types.hpp"
#include "harness/intercept/driver.hpp"
#include "harness/intercept/kernel_info.hpp"

namespace gpuharness::debughooks {
namespace {

std::string read_device_memory(std::uint64_t address, std::size_t bytes) {
  const intercept::InternalCalls internal;
  std::string content(bytes, '\0');
  intercept::Driver::installed().call("cuMemcpy", content.data(), address, bytes);
  return content;
}

}  // namespace

void MemorySnapshots::before_launch(const intercept::LaunchCall& call) {
  blocks_ = allocations_.live();
  buffers_ = reachable_buffers(intercept::kernel_arguments(call.function, call.arguments),
                               os::parameter_types(intercept::kernel_name(call)), blocks_);
  contents_before_.clear();
  for (const auto& buffer : buffers_) {
    const std::uint64_t equal_share = byte_limit_ / buffers_.size();
    contents_before_.push_back(
        read_device_memory(buffer.address, std::min(buffer.bytes, equal_share)));
  }
}

void MemorySnapshots::after_launch(const intercept::LaunchCall& call) {
  journal::MemorySnapshot snapshot{.launch = call.number};
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const LaunchBuffer& buffer = buffers_[i];
    const std::string& before = contents_before_[i];
    if (before.size() < buffer.bytes) snapshot.cut_short = 1;
    const std::string after = read_device_memory(buffer.address, before.size());
    if (after == before) continue;

    snapshot.digest = snapshot.digest * 31 + address_independent_digest(after, blocks_);
    if (!is_known_element_type(buffer.element_type)) snapshot.untyped = 1;
    if (snapshot.non_finite != 0) continue;
    if (const auto found = first_new_non_finite(before, after, buffer.element_type)) {
      snapshot.non_finite = process_.journal.intern(
          *found + " of argument " + std::to_string(buffer.argument) + " (" + buffer.element_type +
          "*, " + std::to_string(buffer.bytes) + " bytes)");
    }
  }
  process_.journal.append(snapshot);
}

}  // namespace gpuharness::debughooks
