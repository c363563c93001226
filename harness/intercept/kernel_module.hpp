#pragma once

#include "harness/intercept/calls.hpp"
#include "harness/intercept/driver.hpp"

namespace gpuharness::intercept {

/// The module that holds a launch's kernel in the current context. Asking loads the kernel if the
/// driver has not done so yet. It is null for a graph.
inline CUmodule module_of(const LaunchCall& launch) {
  if (launch.function == nullptr) return nullptr;
  const InternalCalls internal;
  const Driver& driver = Driver::installed();
  CUfunction function = launch.function;
  CUmodule module = nullptr;
  if (launch.known.is_kernel) driver.call("cuKernelGetFunction", &function, launch.function);
  driver.call("cuFuncGetModule", &module, function);
  return module;
}

}  // namespace gpuharness::intercept
