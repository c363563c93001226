// The stand-in driver's API cannot load a kernel that misbehaves, so the frozen programs get theirs
// here. This file is not frozen: it follows the stand-in when that changes.
#pragma once

#include "tests/standin/machine.hpp"

namespace standin_kernels {

/// Returns a kernel named `bad_store(int*)`, which faults with an illegal address.
inline CUfunction faulting() {
  static standin::Kernel kernel{"_Z9bad_storePi", standin::Behaviour::faults};
  return reinterpret_cast<CUfunction>(&kernel);
}

/// Returns a kernel named `spin()`, which never finishes.
inline CUfunction endless() {
  static standin::Kernel kernel{"_Z4spinv", standin::Behaviour::never_finishes};
  return reinterpret_cast<CUfunction>(&kernel);
}

}  // namespace standin_kernels
