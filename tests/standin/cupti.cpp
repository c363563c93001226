// libcupti of the stand-in machine.
#include <cupti.h>
#include <unistd.h>

#include <cstring>
#include <utility>

#include "tests/standin/machine.hpp"

namespace {

using standin::machine;
using standin::misbehaves;
using Record = CUpti_ActivityKernel9;

CUpti_CallbackFunc subscriber = nullptr;
void* subscriber_data = nullptr;
CUpti_BuffersCallbackRequestFunc request_buffer = nullptr;
CUpti_BuffersCallbackCompleteFunc return_buffer = nullptr;
std::size_t dropped_since_asked = 0;

void on_call(std::uint32_t id, bool enter, std::uint32_t correlation, const void* parameters,
             const char* symbol, CUresult result) {
  CUpti_CallbackData data{enter ? CUPTI_API_ENTER : CUPTI_API_EXIT, standin::call_names.at(id),
                          parameters, &result, symbol};
  cuCtxGetCurrent(&data.context);
  data.correlationId = correlation;
  subscriber(subscriber_data, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
}

void on_context(standin::Context* context) {
  const CUpti_ResourceData data{reinterpret_cast<CUcontext>(context)};
  subscriber(subscriber_data, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED, &data);
}

void on_context_end(standin::Context* context) {
  const CUpti_ResourceData data{reinterpret_cast<CUcontext>(context)};
  subscriber(subscriber_data, CUPTI_CB_DOMAIN_RESOURCE,
             CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, &data);
}

/// Every record takes the room of a kernel's, which is the largest.
Record record_of(const standin::MemoryChange& change) {
  CUpti_ActivityMemory3 memory{CUPTI_ACTIVITY_KIND_MEMORY2};
  memory.memoryOperationType = change.is_release ? CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE
                                                 : CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION;
  memory.memoryKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE;
  memory.correlationId = change.correlation;
  memory.address = change.address;
  memory.bytes = change.bytes;
  memory.timestamp = change.time;
  memory.deviceId = memory.contextId = change.device;
  static_assert(sizeof memory <= sizeof(Record));
  Record record{};
  std::memcpy(&record, &memory, sizeof memory);
  return record;
}

Record record_of(const standin::Work& work) {
  Record record{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL};
  record.start = work.start;
  record.end = work.start == 0 ? 0 : work.start + 100;
  record.deviceId = work.context->device;
  record.streamId = 7;
  record.gridX = record.gridY = record.gridZ = record.blockX = record.blockY = record.blockZ = 1;
  record.correlationId = work.correlation;
  record.name = work.kernel->symbol;
  return record;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-named-parameter)
CUptiResult cuptiGetVersion(std::uint32_t* version) {
  *version = misbehaves("future_cupti") ? 140000 : 130001;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult, const char** text) {
  *text = "CUPTI_ERROR_OF_THE_STANDIN";
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle*, CUpti_CallbackFunc callback, void* data) {
  if (misbehaves("taken")) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  if (misbehaves("silent")) return CUPTI_SUCCESS;
  subscriber = callback;
  subscriber_data = data;
  machine().on_call = on_call;
  machine().on_context = on_context;
  machine().on_context_end = on_context_end;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain, std::uint32_t id, const char** name) {
  if (id >= standin::call_names.size()) return CUPTI_ERROR_INVALID_PARAMETER;
  *name = standin::call_names.at(id);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetStreamIdEx(CUcontext, CUstream, std::uint8_t, std::uint32_t* id) {
  *id = 7;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  request_buffer = request;
  return_buffer = complete;
  machine().keep_work = true;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t used,
                                       CUpti_Activity** record) {
  auto* next =
      *record == nullptr ? buffer : reinterpret_cast<std::uint8_t*>(*record) + sizeof(Record);
  if (next >= buffer + used) return CUPTI_ERROR_MAX_LIMIT_REACHED;
  *record = reinterpret_cast<CUpti_Activity*>(next);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext, std::uint32_t, std::size_t* dropped) {
  const std::lock_guard lock(machine().mutex);
  *dropped = std::exchange(dropped_since_asked, 0);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(std::uint32_t) {
  if (misbehaves("flush_hangs")) sleep(60);
  std::vector<standin::Work> work;
  std::vector<standin::MemoryChange> memory;
  {
    const std::lock_guard lock(machine().mutex);
    work.swap(machine().work);
    memory.swap(machine().memory);
    if (misbehaves("drops") && work.size() > 1) {
      dropped_since_asked += work.size() - 1;
      work.resize(1);
    }
  }
  const std::size_t count = work.size() + memory.size();
  for (std::size_t next = 0; next < count;) {
    std::uint8_t* buffer = nullptr;
    std::size_t size = 0;
    std::size_t most = 0;
    std::size_t used = 0;
    request_buffer(&buffer, &size, &most);
    for (; next < count && used + sizeof(Record) <= size; ++next, used += sizeof(Record)) {
      const Record record =
          next < work.size() ? record_of(work[next]) : record_of(memory[next - work.size()]);
      std::memcpy(buffer + used, &record, sizeof record);
    }
    return_buffer(nullptr, 0, buffer, size, used);
  }
  return CUPTI_SUCCESS;
}

/// Profiling is restricted to administrators, as it is on a newly installed machine.
extern "C" CUptiResult cuptiProfilerInitialize(void*) {
  return CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle) { return CUPTI_SUCCESS; }
CUptiResult cuptiGetContextId(CUcontext context, std::uint32_t* id) {
  *id = context != nullptr ? reinterpret_cast<standin::Context*>(context)->device : 0;
  return CUPTI_SUCCESS;
}
CUptiResult cuptiActivityEnable(CUpti_ActivityKind) { return CUPTI_SUCCESS; }
CUptiResult cuptiActivityDisable(CUpti_ActivityKind) { return CUPTI_SUCCESS; }
CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc) {
  return CUPTI_SUCCESS;
}
CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute, std::size_t*, void*) {
  return CUPTI_SUCCESS;
}
CUptiResult cuptiEnableDomain(std::uint32_t, CUpti_SubscriberHandle, CUpti_CallbackDomain) {
  return CUPTI_SUCCESS;
}
CUptiResult cuptiEnableCallback(std::uint32_t, CUpti_SubscriberHandle, CUpti_CallbackDomain,
                                CUpti_CallbackId) {
  return CUPTI_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-named-parameter)
