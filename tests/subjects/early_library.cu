#include "tests/subjects/early_library.hpp"

__device__ int last_mark;

__global__ void mark_kernel(int value) { last_mark = value; }
__global__ void fault_kernel(int* pointer) { last_mark = *pointer; }

namespace early {

void mark(int value) { mark_kernel<<<1, 1>>>(value); }
void fault() { fault_kernel<<<1, 1>>>(nullptr); }
bool wait() { return cudaDeviceSynchronize() == cudaSuccess; }

int* allocate(bool clear) {
  int* pointer = nullptr;
  cudaMalloc(&pointer, sizeof(int));
  if (clear) cudaMemset(pointer, 0, sizeof(int));
  return pointer;
}

int take(int* pointer) {
  int value = -1;
  cudaMemcpy(&value, pointer, sizeof value, cudaMemcpyDeviceToHost);
  cudaFree(pointer);
  return value;
}

const bool started = (mark(0), wait());

}  // namespace early
