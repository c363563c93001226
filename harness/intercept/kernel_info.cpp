#include "harness/intercept/kernel_info.hpp"

#include "common/os/text.hpp"
#include "harness/intercept/driver.hpp"

namespace gpuharness::intercept {

const char* kernel_symbol(const LaunchCall& launch) {
  if (launch.function == nullptr) return nullptr;
  // The driver is asked all the same, because the handle may have been reused for another kernel.
  const Driver& driver = Driver::installed();
  auto queries = std::array{driver.function_name, driver.kernel_name};
  if (launch.known.is_kernel) std::swap(queries[0], queries[1]);
  const InternalCalls internal;
  for (const auto& query : queries) {
    const char* name = nullptr;
    if (query(&name, launch.function) == CUDA_SUCCESS) return name;
  }
  return launch.known.symbol;
}

std::string kernel_name(const LaunchCall& launch) {
  if (launch.is_graph) return "(graph launch)";
  const char* symbol = kernel_symbol(launch);
  return symbol != nullptr ? os::demangle(symbol) : "(unnamed kernel)";
}

std::vector<std::string_view> kernel_arguments(CUfunction function, void** arguments) {
  std::vector<std::string_view> values;
  if (function == nullptr || arguments == nullptr) return values;
  const Driver& driver = Driver::installed();
  const InternalCalls internal;
  const char* name = nullptr;
  const bool is_function = driver.function_name(&name, function) == CUDA_SUCCESS;
  Driver::Entry<CUfunction, std::size_t, std::size_t*, std::size_t*> parameter;
  driver.bind(parameter, is_function ? "cuFuncGetParamInfo" : "cuKernelGetParamInfo");
  std::size_t offset = 0;
  std::size_t size = 0;
  while (parameter(function, values.size(), &offset, &size) == CUDA_SUCCESS) {
    values.emplace_back(static_cast<const char*>(arguments[values.size()]), size);
  }
  return values;
}

int kernel_local_bytes(CUfunction function) {
  const Driver& driver = Driver::installed();
  const InternalCalls internal;
  constexpr auto attribute = CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES;
  int bytes = 0;
  CUdevice device = 0;
  if (driver.function_attribute(&bytes, attribute, function) != CUDA_SUCCESS &&
      driver.context_device(&device) == CUDA_SUCCESS) {
    driver.kernel_attribute(&bytes, attribute, function, device);
  }
  return bytes;
}

}  // namespace gpuharness::intercept
