#include "harness/shake/cold_cache.hpp"

namespace gpuharness::shake {

ColdCache::Buffer ColdCache::buffer_of_current_context() {
  unsigned long long context_id = 0;
  if (driver_.call("cuCtxGetId", CUcontext{}, &context_id) != CUDA_SUCCESS) return {};
  const std::lock_guard lock(mutex_);
  Buffer& buffer = buffers_[context_id];
  if (buffer.address != 0) return buffer;
  CUdevice device = 0;
  int cache_bytes = 0;
  driver_.context_device(&device);
  driver_.device_attribute(&cache_bytes, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, device);
  buffer.bytes = 2 * static_cast<std::size_t>(cache_bytes);
  driver_.call("cuMemAlloc_v2", &buffer.address, buffer.bytes);
  return buffer;
}

bool ColdCache::evict(CUstream stream) {
  const intercept::InternalCalls internal;
  const Buffer buffer = buffer_of_current_context();
  if (buffer.address == 0) return false;
  return driver_.call("cuMemsetD32Async", buffer.address, 0U, buffer.bytes / 4, stream) ==
         CUDA_SUCCESS;
}

CUresult ColdCache::launch(const intercept::LaunchCall& call, intercept::Next next) {
  if (!evict(call.stream))
    journal_.notice(journal::NoticeKind::gap, "the L2 cache could not be evicted");
  return next();
}

}  // namespace gpuharness::shake
