#include "harness/shake/side_stream.hpp"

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
  if (stream == nullptr) stream = handle();
  return stream != nullptr &&
         driver_.call("cuMemsetD8Async", address, value, bytes, stream) == CUDA_SUCCESS;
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

}  // namespace gpuharness::shake
