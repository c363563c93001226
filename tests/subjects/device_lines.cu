// Compiled to cubins, whose line tables test_device_lines.py reads. It is never run.
#include "tests/subjects/stop_cases.cuh"

__device__ __attribute__((noinline)) int square(int x) { return x * x; }  // square

__device__ inline void store_square(int* out, int i) {
  store_triple(out, i, square(i));  // inner call
}

extern "C" __global__ void nested(int* out) {
  store_square(out, static_cast<int>(threadIdx.x));  // outer call
}

extern "C" __global__ void counting(int* out) {
  atomicAdd(out + threadIdx.x, 1);  // atomic
}
