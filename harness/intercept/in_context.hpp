#pragma once

#include "harness/intercept/driver.hpp"

namespace gpuharness::intercept {

/// Makes a context current for as long as it lives. The caller holds InternalCalls.
class InContext {
 public:
  InContext(const Driver& driver, CUcontext context) : driver_(driver) {
    CUcontext current = nullptr;
    driver_.current_context(&current);
    is_pushed_ = context != current && driver_.call("cuCtxPushCurrent_v2", context) == CUDA_SUCCESS;
  }
  InContext(const InContext&) = delete;
  InContext& operator=(const InContext&) = delete;
  ~InContext() {
    CUcontext popped = nullptr;
    if (is_pushed_) driver_.call("cuCtxPopCurrent_v2", &popped);
  }

 private:
  const Driver& driver_;
  bool is_pushed_ = false;
};

}  // namespace gpuharness::intercept
