#include "tests/standin/machine.hpp"
#include "tests/subjects/device.hpp"

namespace device {
namespace {

using standin::Behaviour;

standin::Kernel mark_kernel{"_Z11mark_kerneli", Behaviour::finishes};
standin::Kernel slow_kernel{"_Z11slow_kernelv", Behaviour::finishes_when_waited_for};
standin::Kernel spin_kernel{"_Z11spin_kernelv", Behaviour::never_finishes};

standin::Kernel fault_kernel{"_Z12fault_kernelPi", Behaviour::faults};

void use(int ordinal) {
  CUcontext context = nullptr;
  cuInit(0);
  cuDevicePrimaryCtxRetain(&context, ordinal);
  cuCtxSetCurrent(context);
}

void launch(standin::Kernel& kernel, int value = 0, unsigned threads = 1, int ordinal = 0) {
  use(ordinal);
  void* argument = &value;
  cuLaunchKernel(reinterpret_cast<CUfunction>(&kernel), 1, 1, 1, threads, 1, 1, 0, nullptr,
                 &argument, nullptr);
}

}  // namespace

void mark(int value) { launch(mark_kernel, value); }
void slow() { launch(slow_kernel); }
void launch_too_large() { launch(mark_kernel, -1, 4096); }
void fault() { launch(fault_kernel); }
void spin() { launch(spin_kernel); }

bool wait() {
  use(0);
  return cuCtxSynchronize() == CUDA_SUCCESS;
}

bool hold(int percent, void (*meanwhile)()) {
  std::size_t total = 0;
  CUdeviceptr address = 0;
  use(0);
  cuDeviceTotalMem(&total, 0);
  if (cuMemAlloc(&address, total / 100 * percent) != CUDA_SUCCESS) return false;
  meanwhile();
  return cuMemFree(address) == CUDA_SUCCESS;
}

void slow_on(int ordinal) { launch(slow_kernel, 0, 1, ordinal); }

}  // namespace device
