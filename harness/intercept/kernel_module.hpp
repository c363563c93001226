#pragma once

#include "harness/intercept/calls.hpp"
#include "harness/intercept/driver.hpp"

namespace gpuharness::intercept {

/// A launch's kernel as a function of the current context. Asking loads the kernel if the driver
/// has not done so yet.
inline CUfunction function_of(const LaunchCall& launch) {
  const InternalCalls internal;
  CUfunction function = launch.function;
  if (launch.known.is_kernel)
    Driver::installed().call("cuKernelGetFunction", &function, launch.function);
  return function;
}

/// The module that holds that function. It is null for a graph.
inline CUmodule module_of(const LaunchCall& launch) {
  if (launch.function == nullptr) return nullptr;
  const InternalCalls internal;
  CUmodule module = nullptr;
  Driver::installed().call("cuFuncGetModule", &module, function_of(launch));
  return module;
}

}  // namespace gpuharness::intercept
