#pragma once

#include <cupti.h>

#include <string_view>

#include "harness/intercept/calls.hpp"
#include "harness/intercept/cluster_size.hpp"
#include "harness/intercept/entry_points.hpp"

/// Reads a call's parameters and result out of what CUPTI passes to a callback.
namespace gpuharness::capture {

template <class Parameters>
const Parameters& parameters_in(const CUpti_CallbackData& data) {
  return *static_cast<const Parameters*>(data.functionParams);
}

/// `role` must be one of the launches.
inline intercept::LaunchCall launch_in(const CUpti_CallbackData& data, intercept::Role role,
                                       bool per_thread) {
  intercept::LaunchCall launch;
  // CUPTI's parameter structs and CUlaunchConfig use the same names for the same things.
  const auto read_kernel = [&](const auto& from) {
    launch.function = from.f;
    launch.arguments = from.kernelParams;
  };
  const auto read_shape = [&](const auto& from) {
    launch.grid = {from.gridDimX, from.gridDimY, from.gridDimZ};
    launch.block = {from.blockDimX, from.blockDimY, from.blockDimZ};
    launch.shared_bytes = from.sharedMemBytes;
    launch.stream = from.hStream;
  };
  if (role == intercept::Role::launch_kernel) {
    const auto& parameters = parameters_in<cuLaunchKernel_params>(data);
    read_kernel(parameters);
    read_shape(parameters);
  } else if (role == intercept::Role::launch_with_config) {
    const auto& parameters = parameters_in<cuLaunchKernelEx_params>(data);
    read_kernel(parameters);
    if (parameters.config != nullptr) read_shape(*parameters.config);
  } else {
    launch.is_graph = true;
    launch.stream = parameters_in<cuGraphLaunch_params>(data).hStream;
  }
  launch.stream = intercept::explicit_stream(launch.stream, per_thread);
  return launch;
}

inline journal::Dim3 cluster_size_in(const CUpti_CallbackData& data, intercept::Role role) {
  if (role != intercept::Role::launch_with_config) return {};
  const CUlaunchConfig* config = parameters_in<cuLaunchKernelEx_params>(data).config;
  return config != nullptr ? intercept::cluster_size_in(*config) : journal::Dim3{};
}

/// Every call that begins or ends a stream capture has the stream as its first parameter.
inline CUstream capture_stream_in(const CUpti_CallbackData& data, bool per_thread) {
  return intercept::explicit_stream(parameters_in<cuStreamEndCapture_params>(data).hStream,
                                    per_thread);
}

/// Gives 0 for the few runtime functions that return a string or a struct and not an error code.
inline int result_in(const CUpti_CallbackData& data, bool is_driver) {
  if (data.functionReturnValue == nullptr) return 0;
  const int result = *static_cast<const int*>(data.functionReturnValue);
  if (is_driver || result == 0) return result;
  const std::string_view name = data.functionName;
  return name.starts_with("cudaGetError") || name.starts_with("cudaCreateChannel") ? 0 : result;
}

}  // namespace gpuharness::capture
