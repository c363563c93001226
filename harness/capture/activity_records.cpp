#include "harness/capture/activity_records.hpp"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <optional>

#include "harness/intercept/kernel_info.hpp"

namespace gpuharness::capture {
namespace {

// These are CUDA 12.0's layouts. Later ones only add members at the end, so they serve for all.
using KernelRecord = CUpti_ActivityKernel9;
using CopyRecord = CUpti_ActivityMemcpy5;
using MemoryRecord = CUpti_ActivityMemory3;
#if CUPTI_API_VERSION >= 130000
static_assert(offsetof(KernelRecord, graphId) == offsetof(CUpti_ActivityKernel10, graphId));
static_assert(offsetof(CopyRecord, graphId) == offsetof(CUpti_ActivityMemcpy6, graphId));
static_assert(offsetof(MemoryRecord, contextId) == offsetof(CUpti_ActivityMemory4, contextId));
static_assert(sizeof(CopyRecord) == offsetof(CUpti_ActivityMemcpy6, copyCount));
#endif

template <class Record>
const Record& as(const CUpti_Activity& activity) {
  return reinterpret_cast<const Record&>(activity);
}

/// The driver may merge the copies of a batch. Since CUDA 12.8 their number follows the record.
std::uint64_t copies_in(const CUpti_Activity& copy, std::uint32_t cupti_version) {
  constexpr std::uint32_t cupti_of_cuda_12_8 = 26;
  std::uint64_t copies = 1;
  if (cupti_version >= cupti_of_cuda_12_8)
    std::memcpy(&copies, &as<CopyRecord>(copy) + 1, sizeof copies);
  return copies;
}

journal::Dim3 dim3_of(std::uint32_t x, std::uint32_t y, std::uint32_t z) { return {x, y, z}; }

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

/// Gives nothing for a module's variables, which belong to no case.
std::optional<journal::MemoryKind> memory_kind_of(const MemoryRecord& record) {
  switch (record.memoryKind) {
    case CUPTI_ACTIVITY_MEMORY_KIND_DEVICE:
    case CUPTI_ACTIVITY_MEMORY_KIND_ARRAY:
      return journal::MemoryKind::device;
    case CUPTI_ACTIVITY_MEMORY_KIND_MANAGED:
      return journal::MemoryKind::managed;
    case CUPTI_ACTIVITY_MEMORY_KIND_PINNED:
      return journal::MemoryKind::pinned;
    default:
      return std::nullopt;
  }
}

struct Translator {
  const Attribution& attribution;
  Sink& sink;

  journal::DeviceWork work_of(const auto& record, journal::WorkKind kind, const char* name) const {
    return {.start = record.start,
            .end = record.end,
            .name = sink.intern(name),
            .kind = kind,
            .correlation = record.correlationId,
            .device = record.deviceId,
            .context = record.contextId,
            .stream = record.streamId,
            .graph = record.graphId};
  }

  void deliver(const journal::DeviceWork& work) const {
    if (attribution.is_hidden(work.correlation, Attribution::all_work)) return;
    // The harness's memsets and copies share the correlation id of the call that they go with. If
    // that launches a graph, those inside the graph are still the program's.
    const bool may_be_internal = work.kind != journal::WorkKind::kernel && work.graph == 0;
    const auto kind =
        work.kind == journal::WorkKind::memset ? Attribution::memsets : Attribution::copies;
    if (may_be_internal && attribution.is_hidden(work.correlation, kind)) return;
    sink.append(work, attribution.scope_of(work.correlation));
  }

  void kernel(const KernelRecord& record) const {
    const std::string_view name = record.name != nullptr ? record.name : "";
    if (name.starts_with(intercept::own_kernel_prefix)) return;
    auto work = work_of(record, journal::WorkKind::kernel, record.name);
    work.grid = dim3_of(record.gridX, record.gridY, record.gridZ);
    work.block = dim3_of(record.blockX, record.blockY, record.blockZ);
    // A block that is alone in its cluster is as if it were in none.
    if (record.clusterX * record.clusterY * record.clusterZ > 1)
      work.cluster = dim3_of(record.clusterX, record.clusterY, record.clusterZ);
    work.registers = record.registersPerThread;
    work.shared_bytes = record.staticSharedMemory + record.dynamicSharedMemory;
    work.local_bytes = record.localMemoryPerThread;
    deliver(work);
  }

  void memset(const CUpti_ActivityMemset4& record) const {
    auto work = work_of(record, journal::WorkKind::memset, "Memset");
    work.bytes = record.bytes;
    deliver(work);
  }

  void copy(const auto& record, std::uint64_t copies = 1) const {
    auto work = work_of(record, journal::WorkKind::copy, copy_name(record));
    work.bytes = record.bytes;
    work.further_copies = static_cast<std::uint32_t>(std::max<std::uint64_t>(copies, 1) - 1);
    deliver(work);
  }

  void memory(const MemoryRecord& record) const {
    const auto kind = memory_kind_of(record);
    // A record without an address is the reserve that the driver keeps for graphs.
    if (!kind || record.address == 0 ||
        attribution.is_hidden(record.correlationId, Attribution::memory))
      return;
    // CUPTI reports a __managed__ variable as an allocation of whichever call loaded its module.
    const bool is_variable =
        *kind == journal::MemoryKind::managed &&
        record.memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION &&
        !attribution.allocates_managed(record.correlationId);
    if (is_variable) return;
    // Stream-ordered memory outlives its context.
    const std::uint32_t context = record.isAsync != 0 ? 0 : record.contextId;
    const auto change =
        record.memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION
            ? journal::MemoryChange::allocate
            : journal::MemoryChange::release;
    sink.append(journal::Memory{record.timestamp, record.address, record.bytes,
                                record.correlationId, context, record.deviceId, change, *kind},
                attribution.scope_of(record.correlationId));
  }
};

}  // namespace

void deliver_activity_record(const CUpti_Activity& record, const Attribution& attribution,
                             Sink& sink, std::uint32_t cupti_version) {
  const Translator translate{attribution, sink};
  switch (record.kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
      return translate.kernel(as<KernelRecord>(record));
    case CUPTI_ACTIVITY_KIND_MEMCPY:
      return translate.copy(as<CopyRecord>(record), copies_in(record, cupti_version));
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
      return translate.copy(as<CUpti_ActivityMemcpyPtoP4>(record));
    case CUPTI_ACTIVITY_KIND_MEMSET:
      return translate.memset(as<CUpti_ActivityMemset4>(record));
    case CUPTI_ACTIVITY_KIND_MEMORY2:
      return translate.memory(as<MemoryRecord>(record));
    default:
      return;
  }
}

}  // namespace gpuharness::capture
