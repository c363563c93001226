#include "harness/programs/machine.hpp"

#include <array>
#include <stdexcept>

#include "common/os/environment.hpp"
#include "harness/capture/cupti_library.hpp"
#include "harness/intercept/driver.hpp"

namespace gpuharness::programs {
namespace {

// The kernel is given as PTX, so that neither building nor running the probe needs nvcc.
constexpr const char* probe_ptx = R"(.version 6.0
.target sm_50
.address_size 64
.visible .entry gpuharness_probe() { ret; }
)";

const intercept::Driver& driver() { return intercept::Driver::require(); }

template <class... Args>
void call(const char* symbol, Args... args) {
  const CUresult result = driver().call(symbol, args...);
  if (result != CUDA_SUCCESS) {
    throw std::runtime_error(std::string(symbol) + " failed with " + driver().error_name(result));
  }
}

os::Strings gpu_names() {
  int count = 0;
  call("cuInit", 0U);
  call("cuDeviceGetCount", &count);
  if (count == 0) throw std::runtime_error("the driver sees no GPU");
  os::Strings names;
  for (CUdevice device = 0; device < count; ++device) {
    std::array<char, 256> name{};
    driver().device_name(name.data(), name.size() - 1, device);
    names.emplace_back(name.data());
  }
  return names;
}

std::size_t mebibytes_of(CUdevice device) {
  std::size_t bytes = 0;
  call("cuDeviceTotalMem_v2", &bytes, device);
  return bytes >> 20;
}

}  // namespace

std::string describe_driver() {
  const int version = driver().version();
  return os::object_holding(driver().find("cuInit")).string() + ", for CUDA " +
         intercept::version_text(version);
}

std::string describe_gpus() { return os::join(gpu_names(), ", "); }

std::string list_interchangeable_gpus() {
  const os::Strings names = gpu_names();
  const std::size_t size = mebibytes_of(0);
  std::string lines;
  for (CUdevice device = 0; device < std::ssize(names); ++device) {
    // Cards of one model differ by a few MiB.
    if (names[device] == names[0] && mebibytes_of(device) >= size - size / 100) {
      lines += std::to_string(device) + " " + std::to_string(size) + "\n";
    }
  }
  return lines;
}

std::string describe_cupti(const std::string& chosen) {
  return capture::Cupti::load(chosen).describe();
}

void launch_probe_kernel() {
  CUcontext context = nullptr;
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  void** none = nullptr;
  call("cuInit", 0U);
  call("cuDevicePrimaryCtxRetain", &context, CUdevice{0});
  call("cuCtxSetCurrent", context);
  call("cuModuleLoadData", &module, probe_ptx);
  call("cuModuleGetFunction", &kernel, module, "gpuharness_probe");
  call("cuLaunchKernel", kernel, 1U, 1U, 1U, 1U, 1U, 1U, 0U, CUstream{}, none, none);
  call("cuCtxSynchronize");
}

}  // namespace gpuharness::programs
