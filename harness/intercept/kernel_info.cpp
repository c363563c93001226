#include "harness/intercept/kernel_info.hpp"

#include "common/os/text.hpp"
#include "harness/intercept/driver.hpp"

namespace gpuharness::intercept {
namespace {

/// The driver is asked even if the handle is known, because it may have been reused for another
/// kernel. The query that should succeed comes first, since cuda-gdb prints every refusal.
KernelHandles::Entry ask_driver_about(const LaunchCall& launch) {
  const Driver& driver = Driver::installed();
  const InternalCalls internal;
  for (const bool is_kernel : {launch.known.is_kernel, !launch.known.is_kernel}) {
    const auto& query = is_kernel ? driver.kernel_name : driver.function_name;
    const char* name = nullptr;
    if (query(&name, launch.function) == CUDA_SUCCESS) return {is_kernel, name};
  }
  return launch.known;
}

}  // namespace

const char* kernel_symbol(const LaunchCall& launch) {
  return launch.function != nullptr ? ask_driver_about(launch).symbol : nullptr;
}

std::string kernel_name(const LaunchCall& launch) {
  if (launch.is_graph) return "(graph launch)";
  const char* symbol = kernel_symbol(launch);
  return symbol != nullptr ? os::demangle(symbol) : "(unnamed kernel)";
}

std::vector<std::size_t> parameter_sizes(const LaunchCall& launch, std::size_t most) {
  std::vector<std::size_t> sizes;
  if (launch.function == nullptr) return sizes;
  const Driver& driver = Driver::installed();
  const InternalCalls internal;
  const bool is_kernel = ask_driver_about(launch).is_kernel;
  Driver::Entry<CUfunction, std::size_t, std::size_t*, std::size_t*> parameter;
  driver.bind(parameter, is_kernel ? "cuKernelGetParamInfo" : "cuFuncGetParamInfo");
  std::size_t offset = 0;
  std::size_t size = 0;
  while (sizes.size() < most &&
         parameter(launch.function, sizes.size(), &offset, &size) == CUDA_SUCCESS)
    sizes.push_back(size);
  return sizes;
}

std::vector<std::string_view> kernel_arguments(CUfunction function, void** arguments) {
  std::vector<std::string_view> values;
  if (arguments == nullptr) return values;
  for (const std::size_t size : parameter_sizes({.function = function}))
    values.emplace_back(static_cast<const char*>(arguments[values.size()]), size);
  return values;
}

int kernel_attribute(CUfunction function, CUfunction_attribute attribute) {
  const Driver& driver = Driver::installed();
  const InternalCalls internal;
  int value = 0;
  CUdevice device = 0;
  if (driver.function_attribute(&value, attribute, function) != CUDA_SUCCESS &&
      driver.context_device(&device) == CUDA_SUCCESS) {
    driver.kernel_attribute(&value, attribute, function, device);
  }
  return value;
}

}  // namespace gpuharness::intercept
