#include "harness/programs/machine.hpp"

#include <stdexcept>

#include "common/os/environment.hpp"
#include "harness/capture/cupti_library.hpp"
#include "harness/instrument/store_watch.hpp"
#include "harness/programs/checked_call.hpp"

namespace gpuharness::programs {
namespace {

// The kernels are given as PTX, so that neither building nor running the probe needs nvcc.
constexpr const char* probe_ptx = R"(.version 6.0
.target sm_50
.address_size 64
.visible .entry gpuharness_probe() { ret; }
.visible .entry gpuharness_store(.param .u64 out) {
  .reg .u32 thread;
  .reg .u64 address;
  ld.param.u64 address, [out];
  mov.u32 thread, %tid.x;
  mad.wide.u32 address, thread, 4, address;
  st.global.u32 [address], thread;
  ret;
}
)";

os::Strings gpu_names() {
  int count = 0;
  call("cuInit", 0U);
  call("cuDeviceGetCount", &count);
  if (count == 0) throw std::runtime_error("the driver sees no GPU");
  os::Strings names;
  for (CUdevice device = 0; device < count; ++device) names.push_back(driver().name_of(device));
  return names;
}

std::size_t mebibytes_of(CUdevice device) {
  std::size_t bytes = 0;
  call("cuDeviceTotalMem_v2", &bytes, device);
  return bytes >> 20;
}

CUfunction load_kernel(const char* name) {
  CUcontext context = nullptr;
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  call("cuInit", 0U);
  call("cuDevicePrimaryCtxRetain", &context, CUdevice{0});
  call("cuCtxSetCurrent", context);
  call("cuModuleLoadData", &module, probe_ptx);
  call("cuModuleGetFunction", &kernel, module, name);
  return kernel;
}

void launch_and_wait(CUfunction kernel, unsigned threads, void** arguments) {
  void** none = nullptr;
  call("cuLaunchKernel", kernel, 1U, 1U, 1U, threads, 1U, 1U, 0U, CUstream{}, arguments, none);
  call("cuCtxSynchronize");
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

void launch_probe_kernel() { launch_and_wait(load_kernel("gpuharness_probe"), 1, nullptr); }

std::string watch_a_store() {
  constexpr unsigned threads = 8;
  constexpr unsigned watched = 5;
  instrument::StoreWatch& watch = instrument::StoreWatch::start(/*for_graphs=*/false);
  CUfunction kernel = load_kernel("gpuharness_store");
  CUdeviceptr out = 0;
  call("cuMemAlloc_v2", &out, threads * sizeof(unsigned));
  watch.watch(out + watched * sizeof(unsigned), sizeof(unsigned));
  watch.prepare({.function = kernel});
  void* argument = &out;
  launch_and_wait(kernel, threads, &argument);
  const instrument::SeenStores seen = watch.take();
  const std::string library = instrument::Patcher::describe_library();
  if (seen.count == 1 && seen.latest[0].thread[0] == watched)
    return library + " saw which thread made a store";
  throw std::runtime_error(library + " did not report a kernel's store. " + watch.problem());
}

}  // namespace gpuharness::programs
