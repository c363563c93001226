#include "harness/shake/side_stream.hpp"

#include <utility>

namespace gpuharness::shake {

CUstream SideStream::handle() {
  const std::uint64_t context = driver_.current_context_id();
  const std::lock_guard lock(mutex_);
  CUstream& stream = by_context_id_[context];
  if (stream == nullptr) driver_.call("cuStreamCreate", &stream, unsigned{CU_STREAM_NON_BLOCKING});
  return stream;
}

bool SideStream::fill(CUdeviceptr address, std::uint8_t value, std::size_t bytes, CUstream stream) {
  if (bytes == 0) return true;
  if (stream == nullptr) stream = unfinished_ = handle();
  return stream != nullptr &&
         driver_.call("cuMemsetD8Async", address, value, bytes, stream) == CUDA_SUCCESS;
}

void SideStream::finish() {
  if (unfinished_ == nullptr) return;
  const intercept::InternalCalls internal;
  driver_.synchronize_stream(std::exchange(unfinished_, nullptr));
}

std::string SideStream::read(CUdeviceptr address, std::size_t bytes) {
  std::string content(bytes, '\0');
  CUstream stream = bytes > 0 ? handle() : nullptr;
  const bool is_read =
      stream != nullptr &&
      driver_.call("cuMemcpyAsync", content.data(), address, bytes, stream) == CUDA_SUCCESS &&
      driver_.synchronize_stream(stream) == CUDA_SUCCESS;
  return is_read ? content : std::string();
}

bool SideStream::is_faster_on_host(journal::MemoryKind kind, std::size_t bytes) {
  constexpr std::size_t most_managed_bytes = 64 << 10;
  if (kind != journal::MemoryKind::managed) return kind == journal::MemoryKind::pinned;
  if (bytes > most_managed_bytes) return false;
  int is_concurrent = 0;
  driver_.device_attribute(&is_concurrent, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS,
                           driver_.current_device().value_or(0));
  // The query fails in a context that has faulted, whose pages might never come to the host.
  return is_concurrent != 0 && driver_.query_stream(handle()) == CUDA_SUCCESS;
}

}  // namespace gpuharness::shake
