// What nvcc declares by itself, for clang-tidy. Nothing is built with it.
#pragma once
#pragma clang system_header

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#include <cuda_runtime.h>
#undef __global__
#undef __device__
#undef __shared__
#undef __forceinline__
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __forceinline__ inline

#include <cmath>

extern __device__ const uint3 threadIdx, blockIdx, blockDim, gridDim;
extern __device__ const int warpSize;
extern "C" int cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = nullptr);
extern "C" int __cudaPushCallConfiguration(dim3, dim3, size_t = 0, cudaStream_t = nullptr);

__device__ void __trap();
__device__ int __ldcg(const int*);
__device__ float sqrtf(float);
__device__ float fabsf(float);
__device__ float fmaxf(float, float);
__device__ float fminf(float, float);
__device__ double fmin(double, double);
struct __half;
__device__ __half __float2half(float);
__device__ unsigned atomicAdd(unsigned*, unsigned);
__device__ int min(int, int);
__device__ int max(int, int);
__device__ void cudaGraphSetConditional(unsigned long long, unsigned);
extern "C" __device__ void __assert_fail(const char*, const char*, unsigned, const char*) noexcept;
extern "C" __device__ int printf(const char*, ...);
template <class T>
__device__ T atomicAdd(T*, T);
template <class T>
__device__ T __shfl_down_sync(unsigned, T, int);
template <class T>
__device__ T atomicMin(T*, T);
template <class T>
__device__ T atomicMax(T*, T);
template <class T>
__device__ T atomicCAS(T*, T, T);
template <class T>
__device__ T atomicExch(T*, T);
__device__ unsigned __activemask();
__device__ void __syncwarp(unsigned = ~0U);
__device__ void __threadfence();
__device__ long long clock64();
template <class T>
__device__ T tex1Dfetch(cudaTextureObject_t, int);
template <class T>
cudaError_t cudaMemcpyToSymbol(const T&, const void*, size_t);
template <class T>
cudaError_t cudaFuncSetAttribute(T*, cudaFuncAttribute, int);

// clang turns a launch from the device into calls of these.
extern "C" __device__ void* cudaGetParameterBuffer(size_t, size_t);
extern "C" __device__ cudaError_t cudaLaunchDevice(void*, void*, dim3, dim3, unsigned,
                                                   cudaStream_t);

namespace cooperative_groups {
struct grid_group {
  __device__ void sync() const;
};
__device__ grid_group this_grid();
}  // namespace cooperative_groups
