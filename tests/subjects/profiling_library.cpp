// A shared library that has a CUPTI profiler of its own, and starts it only when asked.
#include <cupti.h>

#include <cstdint>
#include <cstdlib>

namespace {

int kernels_seen = 0;

void lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *size = 1 << 20;
  *buffer = static_cast<std::uint8_t*>(std::malloc(*size));
  *most_records = 0;
}

void count_kernels(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                   std::size_t /*size*/, std::size_t used) {
  CUpti_Activity* record = nullptr;
  while (cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS) ++kernels_seen;
  std::free(buffer);
}

}  // namespace

/// Gives the number of activity records that `work` caused, or -1 if CUPTI refused.
int count_records_of(void (*work)()) {
  CUpti_SubscriberHandle handle = nullptr;
  const auto ignore = [](void*, CUpti_CallbackDomain, CUpti_CallbackId, const void*) {};
  if (cuptiSubscribe(&handle, ignore, nullptr) != CUPTI_SUCCESS) return -1;
  cuptiActivityRegisterCallbacks(lend_buffer, count_kernels);
  cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  work();
  cuptiActivityFlushAll(0);
  cuptiUnsubscribe(handle);
  return kernels_seen;
}
