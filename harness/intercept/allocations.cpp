#include "harness/intercept/allocations.hpp"

#include <mutex>

#include "common/journal/writer.hpp"
#include "common/os/clock.hpp"
#include "harness/intercept/driver.hpp"
#include "harness/intercept/entry_points.hpp"
#include "harness/intercept/graph_capture.hpp"

namespace gpuharness::capture::allocations {
namespace {

using journal::MemoryChange;
using journal::MemoryKind;

// Filling managed memory makes it resident, and a program may reserve far more than it can use.
constexpr std::size_t largest_managed_fill = 256 << 20;

bool tracking = false;
bool poisoning = false;
Observer* watcher = nullptr;
std::mutex table_mutex;
auto* const table = new Table;

void fill(CUdeviceptr address, std::size_t bytes, CUstream stream) {
  Driver::get()->call("cuMemsetD8Async", address, std::uint8_t{0xff}, bytes, stream);
}

/// On a stream of its own, because waiting on any of the program's would hide its races.
void fill_and_wait(CUdeviceptr address, std::size_t bytes) {
  const Driver& driver = *Driver::get();
  CUstream stream = nullptr;
  if (driver.call("cuStreamCreate", &stream, unsigned{CU_STREAM_NON_BLOCKING}) != CUDA_SUCCESS)
    return;
  fill(address, bytes, stream);
  driver.synchronize_stream(stream);
  driver.call("cuStreamDestroy_v2", stream);
}

/// `stream` is null for an allocation that is usable at once.
CUresult allocated(CUresult result, CUdeviceptr address, std::size_t bytes, MemoryKind kind,
                   CUstream stream = nullptr) {
  const bool granted = result == CUDA_SUCCESS;
  if (watcher != nullptr && kind != MemoryKind::pinned && !OwnCalls::active() &&
      (granted || result == CUDA_ERROR_OUT_OF_MEMORY)) {
    watcher->allocated(granted ? address : 0, bytes, granted);
  }
  if (!granted || bytes == 0 || !(tracking || poisoning) || !journal::is_open() ||
      OwnCalls::active())
    return result;
  if (stream != nullptr && graph_capture::includes(stream)) return result;
  const OwnCalls own;
  if (poisoning && stream != nullptr) {
    fill(address, bytes, stream);
  } else if (poisoning && (kind == MemoryKind::device ||
                           (kind == MemoryKind::managed && bytes <= largest_managed_fill))) {
    fill_and_wait(address, bytes);
  }
  if (!tracking) return result;
  journal::append(
      journal::Memory{.time = os::now_ns(), .address = address, .bytes = bytes, .kind = kind});
  static std::uint64_t count = 0;
  const std::lock_guard lock(table_mutex);
  (*table)[address] = {bytes, ++count};
  return result;
}

CUresult allocate(CUresult (*original)(CUdeviceptr*, std::size_t), bool /*per_thread*/,
                  CUdeviceptr* out, std::size_t bytes) {
  const CUresult result = original(out, bytes);
  return allocated(result, out != nullptr ? *out : 0, bytes, MemoryKind::device);
}

template <MemoryKind Kind>
CUresult allocate_with_flags(CUresult (*original)(CUdeviceptr*, std::size_t, unsigned),
                             bool /*per_thread*/, CUdeviceptr* out, std::size_t bytes,
                             unsigned flags) {
  const CUresult result = original(out, bytes, flags);
  return allocated(result, out != nullptr ? *out : 0, bytes, Kind);
}

CUresult allocate_pitched(CUresult (*original)(CUdeviceptr*, std::size_t*, std::size_t, std::size_t,
                                               unsigned),
                          bool /*per_thread*/, CUdeviceptr* out, std::size_t* pitch,
                          std::size_t width, std::size_t height, unsigned element) {
  const CUresult result = original(out, pitch, width, height, element);
  return result != CUDA_SUCCESS ? allocated(result, 0, width * height, MemoryKind::device)
                                : allocated(result, *out, *pitch * height, MemoryKind::device);
}

CUresult allocate_physical(CUresult (*original)(void*, std::size_t, const void*,
                                                unsigned long long),
                           bool /*per_thread*/, void* handle, std::size_t bytes,
                           const void* properties, unsigned long long flags) {
  const CUresult result = original(handle, bytes, properties, flags);
  watcher->allocated(0, bytes, result == CUDA_SUCCESS);
  return result;
}

/// The stream comes last, after the pool if there is one.
template <class... Rest>
CUresult allocate_in_stream(CUresult (*original)(CUdeviceptr*, std::size_t, Rest...),
                            bool per_thread, CUdeviceptr* out, std::size_t bytes, Rest... rest) {
  const CUresult result = original(out, bytes, rest...);
  CUstream stream =
      graph_capture::explicit_stream(std::get<CUstream>(std::tuple(rest...)), per_thread);
  return allocated(result, out != nullptr ? *out : 0, bytes, MemoryKind::device, stream);
}

template <int Id, class... Rest>
CUresult release(CUresult (*original)(CUdeviceptr, Rest...), bool /*per_thread*/,
                 CUdeviceptr address, Rest... rest) {
  if (watcher != nullptr) watcher->released(address);
  if (tracking && journal::is_open()) {
    journal::append(
        journal::Memory{.time = os::now_ns(), .address = address, .change = MemoryChange::release});
    const std::lock_guard lock(table_mutex);
    table->erase(address);
  }
  return original(address, rest...);
}

void wrap() {
  if (tracking || poisoning || watcher != nullptr) return;
  graph_capture::watch();
  Wrapped<&allocate>::install("cuMemAlloc_v2");
  Wrapped<&allocate_pitched>::install("cuMemAllocPitch_v2");
  Wrapped<&allocate_with_flags<MemoryKind::managed>>::install("cuMemAllocManaged");
  Wrapped<&allocate_with_flags<MemoryKind::pinned>>::install("cuMemHostAlloc");
  Wrapped<&allocate_in_stream<CUstream>>::install("cuMemAllocAsync", "cuMemAllocAsync_ptsz");
  Wrapped<&allocate_in_stream<CUmemoryPool, CUstream>>::install("cuMemAllocFromPoolAsync",
                                                                "cuMemAllocFromPoolAsync_ptsz");
  Wrapped<&release<0>>::install("cuMemFree_v2");
  Wrapped<&release<1>>::install("cuMemFreeHost");
  Wrapped<&release<2, CUstream>>::install("cuMemFreeAsync", "cuMemFreeAsync_ptsz");
}

}  // namespace

void track() {
  wrap();
  tracking = true;
}

void poison() {
  wrap();
  poisoning = true;
}

void observe(Observer& observer) {
  wrap();
  watcher = &observer;
  Wrapped<&allocate_physical>::install("cuMemCreate");
}

Table live() {
  const std::lock_guard lock(table_mutex);
  return *table;
}

}  // namespace gpuharness::capture::allocations
