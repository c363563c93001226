// Like the CUDA runtime, this copies the driver's entry points once, when it starts.
#include <dlfcn.h>

#include <cstdlib>

#include "tests/standin/machine.hpp"
#include "tests/subjects/early_library.hpp"

namespace early {
namespace {

standin::Kernel mark_kernel{"_Z11mark_kerneli", standin::Behaviour::finishes};
standin::Kernel fault_kernel{"_Z12fault_kernelPi", standin::Behaviour::faults};

/// With SUBJECT_LINKED the first step into CUDA is cuInit, and otherwise it is dlopen.
const auto launch_kernel = [] {
  void* driver =
      std::getenv("SUBJECT_LINKED") != nullptr ? RTLD_DEFAULT : dlopen("libcuda.so.1", RTLD_NOW);
  if (driver == RTLD_DEFAULT) cuInit(0);
  void* entry_point = dlsym(driver, "cuLaunchKernel");
  CUcontext context = nullptr;
  cuInit(0);
  cuDevicePrimaryCtxRetain(&context, 0);
  cuCtxSetCurrent(context);
  return reinterpret_cast<decltype(&cuLaunchKernel)>(entry_point);
}();

void launch(standin::Kernel& kernel, int value) {
  void* argument = &value;
  launch_kernel(reinterpret_cast<CUfunction>(&kernel), 1, 1, 1, 1, 1, 1, 0, nullptr, &argument,
                nullptr);
}

}  // namespace

void mark(int value) { launch(mark_kernel, value); }
void fault() { launch(fault_kernel, 0); }
bool wait() { return cuCtxSynchronize() == CUDA_SUCCESS; }
int* allocate(bool /*clear*/) { return nullptr; }
int take(int* /*pointer*/) { return 0; }

const bool started = (mark(0), wait());

}  // namespace early
