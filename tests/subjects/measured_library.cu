// Device code in a shared library, with a compressed fatbin.
__global__ void set_in_library(int* out) { *out = 7; }

__global__ void unused_in_library(int* out) {
  *out = 8;  // line of unused_in_library
}

void launch_from_library(int* out, cudaStream_t stream) {
  set_in_library<<<1, 1, 0, stream>>>(out);
}
