// Kernels that launch kernels, and one beside them that does not.

__global__ void child_kernel(int* count) { atomicAdd(count, 1); }

__device__ __attribute__((noinline)) void launch_child(int* count) {
  child_kernel<<<1, 1>>>(count);  // NOLINT(modernize-use-nullptr): of the default stream
}

__global__ void parent_kernel(int* count) {
  for (int i = 0; i < 3; ++i) launch_child(count);
}

void launch_parent(int* count, cudaStream_t stream) { parent_kernel<<<1, 1, 0, stream>>>(count); }
