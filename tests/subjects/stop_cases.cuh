// A function in another file than the kernel into which it is inlined.
#pragma once

__device__ inline void store_triple(int* out, int i, int error) {
  out[i] = 3 * i + error;  // the inlined store
}
