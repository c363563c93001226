#pragma once

#include <stdexcept>
#include <string>

#include "harness/intercept/driver.hpp"

namespace gpuharness::programs {

inline const intercept::Driver& driver() { return intercept::Driver::require(); }

/// Calls a function of the CUDA driver, and throws std::runtime_error if it fails.
template <class... Args>
void call(const char* symbol, Args... args) {
  const CUresult result = driver().call(symbol, args...);
  if (result != CUDA_SUCCESS) {
    throw std::runtime_error(std::string(symbol) + " failed with " + driver().error_name(result));
  }
}

}  // namespace gpuharness::programs
