// These functions are the consumer's CUDA library. They call the driver API directly.
#pragma once

#include <cuda.h>

namespace gpu {

inline void use_first_device() {
  CUcontext context = nullptr;
  cuInit(0);
  cuDevicePrimaryCtxRetain(&context, 0);
  cuCtxSetCurrent(context);
}

inline void launch(CUfunction kernel, int value = 0) {
  use_first_device();
  void* argument = &value;
  cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, &argument, nullptr);
}

/// Launches the kernel `scale(int)`. A debugger that stops in it can read `value`.
inline void scale(int value = 0) {
  static CUfunction kernel = [] {
    CUmodule module = nullptr;
    CUfunction function = nullptr;
    use_first_device();
    cuModuleLoadData(&module, "");
    cuModuleGetFunction(&function, module, "_Z5scalei");
    return function;
  }();
  launch(kernel, value);
}

inline bool wait() { return cuCtxSynchronize() == CUDA_SUCCESS; }

}  // namespace gpu
