// The least that a CUPTI client can cost: it throws all away. It is loaded through
// CUDA_INJECTION64_PATH, and FLOOR lists what it asks for: "records", and callbacks for a launch in
// the "runtime", for a launch in the "driver", and for the runtime's "other" calls.
#include <cupti.h>

#include <cstdlib>
#include <cstring>
#include <mutex>
#include <string>
#include <vector>

namespace {

constexpr std::size_t buffer_bytes = 1 << 20;
std::mutex mutex;
auto* const spare = new std::vector<std::uint8_t*>;

void CUPTIAPI lend(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  const std::lock_guard lock(mutex);
  if (spare->empty()) spare->push_back(static_cast<std::uint8_t*>(std::calloc(1, buffer_bytes)));
  *buffer = spare->back();
  spare->pop_back();
  *size = buffer_bytes;
  *most_records = 0;
}

void CUPTIAPI take(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                   std::size_t size, std::size_t /*used*/) {
  std::memset(buffer, 0, size);
  const std::lock_guard lock(mutex);
  spare->push_back(buffer);
}

void CUPTIAPI ignore(void* /*user*/, CUpti_CallbackDomain /*domain*/, CUpti_CallbackId /*id*/,
                     const void* /*data*/) {}

void check(CUptiResult result) {
  if (result != CUPTI_SUCCESS) std::abort();
}

template <class Value>
void set(CUpti_ActivityAttribute attribute, Value value) {
  std::size_t size = sizeof value;
  check(cuptiActivitySetAttribute(attribute, &size, &value));
}

void ask_for_records() {
  set(CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_SIZE, std::size_t{256} << 10);
  set(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, std::uint8_t{1});
  check(cuptiActivityRegisterCallbacks(lend, take));
  for (const auto kind : {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                          CUPTI_ACTIVITY_KIND_MEMSET}) {
    check(cuptiActivityEnable(kind));
  }
}

void ask_for_callbacks(bool runtime, bool driver) {
  CUpti_SubscriberHandle subscriber = nullptr;
  check(cuptiSubscribe(&subscriber, ignore, nullptr));
  check(cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API));
  if (!runtime) {
    check(cuptiEnableCallback(0, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API,
                              CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000));
  }
  check(cuptiEnableCallback(driver ? 1 : 0, subscriber, CUPTI_CB_DOMAIN_DRIVER_API,
                            CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel));
}

}  // namespace

extern "C" int InitializeInjection() {
  const char* given = std::getenv("FLOOR");
  const std::string wanted = given != nullptr ? given : "records";
  const auto has = [&](const char* word) { return wanted.find(word) != std::string::npos; };
  if (has("other")) ask_for_callbacks(has("runtime"), has("driver"));
  if (has("records")) ask_for_records();
  return 1;
}
