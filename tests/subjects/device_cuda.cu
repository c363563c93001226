// Built with -G, so that the debugger shows arguments.
#include "tests/subjects/device.hpp"
#include "tests/subjects/spin.cuh"

__device__ int last_mark;

__global__ void mark_kernel(int value) { last_mark = value; }
__global__ void slow_kernel() { spin_for(30'000'000); }
__global__ void spin_kernel() { spin_for(8'000'000'000); }

__global__ void fault_kernel(int* pointer) { last_mark = *pointer; }

namespace device {

void fault() { fault_kernel<<<1, 1>>>(nullptr); }

void mark(int value) { mark_kernel<<<1, 1>>>(value); }
void slow() { slow_kernel<<<1, 1>>>(); }
void spin() { spin_kernel<<<1, 1>>>(); }
bool wait() { return cudaDeviceSynchronize() == cudaSuccess; }

void slow_on(int ordinal) {
  if (cudaSetDevice(ordinal) == cudaSuccess) slow();
}

bool hold(int percent, void (*meanwhile)()) {
  std::size_t free = 0;
  std::size_t total = 0;
  void* address = nullptr;
  cudaMemGetInfo(&free, &total);
  if (cudaMalloc(&address, total / 100 * percent) != cudaSuccess) return false;
  meanwhile();
  return cudaFree(address) == cudaSuccess;
}

void launch_too_large() {
  mark_kernel<<<1, 4096>>>(-1);
  cudaGetLastError();
}

}  // namespace device
