#pragma once

#include <dlfcn.h>

#include <stdexcept>
#include <string>

#include "harness/capture/cupti_library.hpp"

namespace gpuharness::meters {

/// Calls the functions of CUPTI's profiling interfaces, each of which takes one struct. They are
/// looked up when they are called, because an older CUPTI lacks some. The caller holds
/// InternalCalls. Every function throws std::runtime_error with the cause and any remedy.
class ProfilerApi {
 public:
  explicit ProfilerApi(const capture::Cupti& cupti);

  /// Gives the struct back, with its outputs filled in.
  template <class Parameters>
  Parameters call(const char* function, Parameters parameters) const {
    check(try_call(function, &parameters), function);
    return parameters;
  }

  /// Gives CUPTI's result, and throws only if the function is missing.
  CUptiResult try_call(const char* function, void* parameters) const;

  const char* chip_name(CUdevice device) const;
  std::uint32_t version() const { return cupti_.api_version; }

 private:
  void check(CUptiResult result, const char* function) const;

  const capture::Cupti& cupti_;
};

/// The parameters of a CUPTI function: its size, a null pointer, and then the given members.
#define GPUHARNESS_PARAMETERS(Type, ...) \
  Type { Type##_STRUCT_SIZE, nullptr, __VA_ARGS__ }

}  // namespace gpuharness::meters
