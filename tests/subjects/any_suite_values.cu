// A wrong result and an overrun that a plain run misses, for the frameworks other than GoogleTest.
#include <vector>

namespace {

__global__ void triple(int* values) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  values[i] = 3 * i + (i == 1031 ? 1 : 0);  // the wrong store
}

}  // namespace

/// Gives element 1031 of a buffer of `count` elements, after a kernel has written 2048.
extern "C" int tripled_element(int count) {
  int* values = nullptr;
  cudaMalloc(&values, count * sizeof(int));
  triple<<<8, 256>>>(values);
  std::vector<int> host(count);
  cudaMemcpy(host.data(), values, count * sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(values);
  return host[1031];
}
