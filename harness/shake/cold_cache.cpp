#include "harness/shake/cold_cache.hpp"

#include <map>
#include <mutex>

#include "common/journal/writer.hpp"
#include "harness/intercept/driver.hpp"
#include "harness/intercept/interposer.hpp"

namespace gpuharness::capture {
namespace {

struct Buffer {
  CUdeviceptr address = 0;
  std::size_t bytes = 0;
};

Buffer buffer_of_context(const Driver& driver) {
  // By id, not handle: a reset frees the buffer and keeps the handle.
  static auto* const buffers = new std::map<unsigned long long, Buffer>;
  static std::mutex mutex;
  unsigned long long context = 0;
  if (driver.call("cuCtxGetId", CUcontext{}, &context) != CUDA_SUCCESS) return {};
  const std::lock_guard lock(mutex);
  Buffer& buffer = (*buffers)[context];
  if (buffer.address != 0) return buffer;
  CUdevice device = 0;
  int cache_bytes = 0;
  driver.context_device(&device);
  driver.device_attribute(&cache_bytes, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, device);
  buffer.bytes = 2 * static_cast<std::size_t>(cache_bytes);
  driver.call("cuMemAlloc_v2", &buffer.address, buffer.bytes);
  return buffer;
}

void evict(void* stream) {
  const Driver& driver = *Driver::get();
  const Buffer buffer = buffer_of_context(driver);
  if (buffer.address == 0 || driver.call("cuMemsetD32Async", buffer.address, 0U, buffer.bytes / 4,
                                         stream) != CUDA_SUCCESS) {
    journal::notice(journal::NoticeKind::gap, "the L2 cache could not be evicted");
  }
}

}  // namespace

void make_launches_cold() { prepare_launches(evict); }

}  // namespace gpuharness::capture
