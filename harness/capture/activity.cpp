#include "harness/capture/activity.hpp"

#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <utility>
#include <vector>

#include "common/os/clock.hpp"
#include "harness/capture/attribution.hpp"
#include "harness/capture/sink.hpp"
#include "harness/intercept/driver.hpp"

namespace gpuharness::capture {
namespace {

// CUDA 12.0's layouts. Later ones only add members at the end, so one reader serves them all.
using KernelRecord = CUpti_ActivityKernel9;
using CopyRecord = CUpti_ActivityMemcpy5;
using MemoryRecord = CUpti_ActivityMemory3;
#if CUPTI_API_VERSION >= 130000
static_assert(offsetof(KernelRecord, graphId) == offsetof(CUpti_ActivityKernel10, graphId));
static_assert(offsetof(CopyRecord, graphId) == offsetof(CUpti_ActivityMemcpy6, graphId));
static_assert(offsetof(MemoryRecord, contextId) == offsetof(CUpti_ActivityMemory4, contextId));
#endif

constexpr std::size_t host_buffer_bytes = 1 << 20;
constexpr int most_host_buffers = 256;
constexpr std::size_t most_spare_buffers = 8;

// A forced flush takes about 50 µs with buffers of this size and over 270 µs with CUPTI's default.
constexpr std::size_t device_buffer_bytes = 256 << 10;
constexpr std::size_t most_device_buffers = 1000;

const Cupti* activity_cupti = nullptr;
/// CUPTI asks for a buffer inside a launch, and would clear it there, page fault by page fault. So
/// used buffers are cleared when they come back, on CUPTI's own thread, and lent again.
struct HostBuffers {
  std::mutex mutex;
  std::vector<std::uint8_t*> spare;
  int out = 0;
};

auto* const host_buffers = new HostBuffers;

template <class Record>
const Record& as(const CUpti_Activity& activity) {
  return reinterpret_cast<const Record&>(activity);
}

journal::DeviceWork work_from(const auto& record, journal::WorkKind kind, const char* name) {
  return {.start = record.start,
          .end = record.end,
          .name = sink::intern(name),
          .kind = kind,
          .correlation = record.correlationId,
          .device = record.deviceId,
          .context = record.contextId,
          .stream = record.streamId,
          .graph = record.graphId};
}

void append(const journal::DeviceWork& work) {
  const bool may_be_ours = work.kind == journal::WorkKind::memset && work.graph == 0;
  if (attribution::is_hidden(work.correlation, attribution::all_work)) return;
  if (may_be_ours && attribution::is_hidden(work.correlation, attribution::memsets)) return;
  sink::append(work, attribution::scope_of(work.correlation));
}

void append(const journal::Memory& memory) {
  if (attribution::is_hidden(memory.correlation, attribution::memory)) return;
  sink::append(memory, attribution::scope_of(memory.correlation));
}

journal::Dim3 dim3_of(std::uint32_t x, std::uint32_t y, std::uint32_t z) { return {x, y, z}; }

void add_kernel(const KernelRecord& record) {
  auto work = work_from(record, journal::WorkKind::kernel, record.name);
  work.grid = dim3_of(record.gridX, record.gridY, record.gridZ);
  work.block = dim3_of(record.blockX, record.blockY, record.blockZ);
  work.registers = record.registersPerThread;
  work.shared_bytes = record.staticSharedMemory + record.dynamicSharedMemory;
  work.local_bytes = record.localMemoryPerThread;
  append(work);
}

const char* copy_name(const auto& record) {
  const bool pageable = record.srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ||
                        record.dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
  switch (record.copyKind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
      return pageable ? "Memcpy HtoD (pageable)" : "Memcpy HtoD";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
      return pageable ? "Memcpy DtoH (pageable)" : "Memcpy DtoH";
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
      return "Memcpy HtoH";
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
      return "Memcpy PtoP";
    default:
      return "Memcpy DtoD";
  }
}

void add_transfer(const auto& record, journal::WorkKind kind, const char* name) {
  auto work = work_from(record, kind, name);
  work.bytes = record.bytes;
  append(work);
}

void add_copy(const auto& record) {
  add_transfer(record, journal::WorkKind::copy, copy_name(record));
}

void add_memory(const MemoryRecord& record) {
  auto kind = journal::MemoryKind::device;
  switch (record.memoryKind) {
    case CUPTI_ACTIVITY_MEMORY_KIND_DEVICE:
    case CUPTI_ACTIVITY_MEMORY_KIND_ARRAY:
      break;
    case CUPTI_ACTIVITY_MEMORY_KIND_MANAGED:
      kind = journal::MemoryKind::managed;
      break;
    case CUPTI_ACTIVITY_MEMORY_KIND_PINNED:
      kind = journal::MemoryKind::pinned;
      break;
    default:
      return;  // A module's variables, which belong to no case.
  }
  const bool allocates =
      record.memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION;
  append(journal::Memory{
      record.timestamp, record.address, record.bytes, record.correlationId, record.contextId,
      record.deviceId, allocates ? journal::MemoryChange::allocate : journal::MemoryChange::release,
      kind});
}

void add(const CUpti_Activity& activity) {
  // clang-format off
  switch (activity.kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: add_kernel(as<KernelRecord>(activity)); break;
    case CUPTI_ACTIVITY_KIND_MEMCPY: add_copy(as<CopyRecord>(activity)); break;
    case CUPTI_ACTIVITY_KIND_MEMCPY2: add_copy(as<CUpti_ActivityMemcpyPtoP4>(activity)); break;
    case CUPTI_ACTIVITY_KIND_MEMORY2: add_memory(as<MemoryRecord>(activity)); break;
    case CUPTI_ACTIVITY_KIND_MEMSET:
      add_transfer(as<CUpti_ActivityMemset4>(activity), journal::WorkKind::memset, "Memset");
      break;
    default: break;
  }
  // clang-format on
}

void count_dropped() {
  std::size_t dropped = 0;
  activity_cupti->dropped_records(nullptr, 0, &dropped);
  if (dropped > 0)
    sink::append(journal::Notice{sink::intern("CUPTI ran out of buffers"), dropped,
                                 journal::NoticeKind::gap});
}

/// Giving no buffer makes CUPTI drop and count records, which is what bounds memory in a storm.
void CUPTIAPI lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* max_records) {
  const std::lock_guard lock(host_buffers->mutex);
  *buffer = nullptr;
  if (auto& spare = host_buffers->spare; !spare.empty()) {
    *buffer = spare.back();
    spare.pop_back();
  } else if (host_buffers->out < most_host_buffers) {
    *buffer = static_cast<std::uint8_t*>(std::calloc(1, host_buffer_bytes));
  }
  *size = *buffer != nullptr ? host_buffer_bytes : 0;
  *max_records = 0;
  if (*buffer != nullptr) ++host_buffers->out;
}

void CUPTIAPI take_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                          std::size_t /*size*/, std::size_t used) {
  if (buffer == nullptr) return;
  CUpti_Activity* activity = nullptr;
  while (activity_cupti->next_record(buffer, used, &activity) == CUPTI_SUCCESS) add(*activity);
  constexpr std::size_t margin = 4096;  // For any end mark after the last record.
  std::memset(buffer, 0, std::min(used + margin, host_buffer_bytes));
  const std::lock_guard lock(host_buffers->mutex);
  --host_buffers->out;
  if (host_buffers->spare.size() < most_spare_buffers) return host_buffers->spare.push_back(buffer);
  std::free(buffer);
}

void set_attribute(CUpti_ActivityAttribute attribute, auto value) {
  std::size_t size = sizeof value;
  activity_cupti->set_attribute(attribute, &size, &value);  // Only speed depends on it.
}

}  // namespace

void enable_activity(const Cupti& cupti) {
  if (std::exchange(activity_cupti, &cupti) == &cupti) return;
  cupti.check(cupti.register_clock(os::now_ns), "cuptiActivityRegisterTimestampCallback");
  set_attribute(CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_SIZE, device_buffer_bytes);
  set_attribute(CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_POOL_LIMIT, most_device_buffers);
  set_attribute(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, std::uint8_t{1});
  cupti.check(cupti.register_buffers(lend_buffer, take_buffer), "cuptiActivityRegisterCallbacks");
  for (const auto kind :
       {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
        CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_MEMORY2}) {
    cupti.check(cupti.enable_activity(kind), "cuptiActivityEnable");
  }
}

void flush_activity() {
  if (activity_cupti == nullptr) return;
  const OwnCalls own;
  activity_cupti->flush(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  count_dropped();
}

}  // namespace gpuharness::capture
