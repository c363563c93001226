// What leak_cases.cpp needs of a GPU: the CUDA runtime on a real one, and the driver's functions on
// the stand-in. DEVICE_ALLOCATE is a macro, so that the allocation has the line of its use.
#pragma once

#include <cstddef>
#include <cstdlib>

/// Allocates memory that is never freed, in a shared library that is named like one of NVIDIA's.
void vendor_allocate(std::size_t bytes);

#ifdef ON_STANDIN
#include <cuda.h>

#define DEVICE_ALLOCATE(pointer, bytes) \
  cuMemAlloc(reinterpret_cast<CUdeviceptr*>(&(pointer)), bytes)

namespace device {

/// The context is released at exit, as the CUDA runtime releases its own.
inline void start() {
  CUcontext context = nullptr;
  cuInit(0);
  cuDevicePrimaryCtxRetain(&context, 0);
  cuCtxSetCurrent(context);
  std::atexit([] { cuDevicePrimaryCtxRelease(0); });
}
inline void release(void* memory) { cuMemFree(reinterpret_cast<CUdeviceptr>(memory)); }
inline void reset() { cuDevicePrimaryCtxReset(0); }

}  // namespace device
#else
#include <cuda_runtime.h>

#define DEVICE_ALLOCATE(pointer, bytes) cudaMalloc(&(pointer), bytes)

namespace device {

inline void start() { cudaFree(nullptr); }
inline void release(void* memory) { cudaFree(memory); }
inline void reset() { cudaDeviceReset(); }

}  // namespace device
#endif
