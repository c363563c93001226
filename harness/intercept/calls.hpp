#pragma once

#include <cuda.h>

#include <cstdint>
#include <span>

#include "common/journal/records.hpp"
#include "common/values/region.hpp"
#include "harness/intercept/kernel_handles.hpp"

/// The CUDA driver calls that interceptors see. Each struct stands for a whole family of entry
/// points, so an interceptor need not know which variant the program called. A stream is always an
/// explicit handle: the default stream is CU_STREAM_LEGACY or CU_STREAM_PER_THREAD, never null.
namespace gpuharness::intercept {

inline std::uint64_t volume(const journal::Dim3& size) {
  return std::uint64_t{size[0]} * size[1] * size[2];
}

/// The launch of a kernel or of a graph.
struct LaunchCall {
  bool is_graph = false;
  /// The kernel, which the CUDA runtime passes as a CUkernel in spite of this type.
  CUfunction function = nullptr;
  CUgraphExec graph = nullptr;
  KernelHandles::Entry known;  ///< What is known about `function` without asking the driver.
  void** arguments = nullptr;
  void** extra = nullptr;  ///< These options may hold the arguments, if `arguments` is null.
  journal::Dim3 grid{};
  journal::Dim3 block{};
  journal::Dim3 cluster{};  ///< It is all zeros unless the launch asks for clusters.
  std::uint32_t shared_bytes = 0;
  CUstream stream = nullptr;
  /// The kernel may start before the previous one in its stream has ended.
  bool is_dependent = false;
  bool is_cooperative = false;  ///< The call is cuLaunchCooperativeKernel.
  std::span<const CUlaunchAttribute> attributes;
  std::uint64_t number = 0;  ///< The launch's number in its scope, as traces show it.
};

struct AllocationCall {
  /// Where the driver stores the new address, or whatever else the release will name.
  CUdeviceptr* address = nullptr;
  /// The size. For a pitched allocation it includes the padding once the driver has answered.
  std::size_t bytes = 0;
  journal::MemoryKind kind = journal::MemoryKind::device;
  /// The stream of a stream-ordered allocation. It is null if the memory is usable at once.
  CUstream stream = nullptr;
  /// It is false for an array and for cuMemCreate, whose `address` is only a handle or an id, and
  /// for a graph's allocation, which may be gone by the time that the launch returns.
  bool is_addressable = true;
  bool is_pitched = false;
  /// The last interceptor may set this before it passes the call on. The driver is then asked for
  /// so many more bytes, unless the allocation is pitched.
  mutable std::size_t padding = 0;
};

/// A call that takes device memory of a size that it does not name, such as for a context or code.
struct ReserveCall {};

struct UploadGraphCall {
  CUgraphExec graph = nullptr;
};

struct ReleaseCall {
  CUdeviceptr address = 0;
  /// The stream of a stream-ordered release. It is null if the memory is freed at once.
  CUstream stream = nullptr;
  bool is_for_pinned = false;  ///< The call is cuMemFreeHost.
  bool is_addressable = true;  ///< As in AllocationCall.
};

/// Memory from cuMemCreate has become writable for the first time.
struct NewMapping {
  CUdeviceptr address = 0;
  std::size_t bytes = 0;
};

/// Any call that puts copies or memsets into a stream. The addresses and the size are 0 for a
/// batch, and an address is 0 for a CUDA array.
struct TransferCall {
  CUstream stream = nullptr;
  bool is_memset = false;
  bool is_blocking = false;  ///< The entry point has no "Async" in its name.
  CUdeviceptr to = 0;
  CUdeviceptr from = 0;
  std::size_t bytes = 0;
  bool is_pitched = false;
};

/// The host waits for a stream, for an event, or else for the whole context.
struct WaitCall {
  CUstream stream = nullptr;
  CUevent event = nullptr;
};

/// Any copy or memset, blocking or not, with the memory that it reads and writes. A region starts
/// at 0 if it is a CUDA array. A batch of copies arrives as one call for each.
struct CopyCall {
  values::Region to;
  values::Region from;  ///< It has no bytes for a memset.
  CUstream stream = nullptr;
};

/// The driver has told the program where one of its __device__ or __managed__ variables is.
struct FoundVariable {
  const char* symbol = nullptr;
  CUdeviceptr address = 0;
  std::size_t bytes = 0;
};

/// The destruction of a context or green context, or the reset of a primary context.
struct DestroyContextCall {
  CUcontext context = nullptr;
};

/// A null stream means the legacy default stream to most entry points, and the per-thread default
/// stream to their "_ptsz" twins. This gives the handle that means the same to both.
inline CUstream explicit_stream(CUstream stream, bool per_thread_entry_point) {
  if (stream != nullptr) return stream;
  return per_thread_entry_point ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
}

}  // namespace gpuharness::intercept
