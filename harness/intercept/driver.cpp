#include "harness/intercept/driver.hpp"

#include <dlfcn.h>

#include <array>
#include <stdexcept>

namespace gpuharness::intercept {
namespace {

struct Library {
  void* handle;
  std::string error;
};

const Library& driver_library() {
  static const auto* const loaded = [] {
    void* handle = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    return new Library{handle, handle == nullptr ? load_error() : ""};
  }();
  return *loaded;
}

void* find_in_driver_library(const char* symbol) {
  void* library = driver_library().handle;
  return library != nullptr ? dlsym(library, symbol) : nullptr;
}

}  // namespace

std::string load_error() {
  std::string error = dlerror();
  const auto missing = error.find(": cannot open shared object file: No such file");
  return missing == std::string::npos ? error : error.substr(0, missing) + " could not be loaded";
}

Driver::Driver(Lookup lookup) : lookup_(std::move(lookup)) {
  bind(current_context, "cuCtxGetCurrent");
  bind(set_context, "cuCtxSetCurrent");
  bind(synchronize_context, "cuCtxSynchronize");
  bind(context_device, "cuCtxGetDevice");
  bind(device_name, "cuDeviceGetName");
  bind(device_attribute, "cuDeviceGetAttribute");
  bind(stream_is_capturing, "cuStreamIsCapturing");
  bind(query_stream, "cuStreamQuery");
  bind(synchronize_stream, "cuStreamSynchronize");
  bind(exchange_capture_mode, "cuThreadExchangeStreamCaptureMode");
  bind(function_name, "cuFuncGetName");
  bind(kernel_name, "cuKernelGetName");
  bind(function_attribute, "cuFuncGetAttribute");
  bind(kernel_attribute, "cuKernelGetAttribute");
  bind(context_id_, "cuCtxGetId");
  bind(get_version_, "cuDriverGetVersion");
  bind(get_error_name_, "cuGetErrorName");
}

const Driver& Driver::installed() {
  static const auto* const driver = new Driver(find_in_driver_library);
  return *driver;
}

const Driver& Driver::require() {
  if (driver_library().handle == nullptr)
    throw std::runtime_error("no CUDA driver was found (" + driver_library().error + ")");
  return installed();
}

std::string Driver::error_name(CUresult result) const {
  const char* name = nullptr;
  get_error_name_(result, &name);
  return name != nullptr ? name : "CUDA error " + std::to_string(result);
}

int Driver::version() const {
  int number = 0;
  get_version_(&number);
  return number;
}

std::string Driver::name_of(CUdevice device) const {
  std::array<char, 256> name{};
  device_name(name.data(), name.size() - 1, device);
  return name.data();
}

std::uint32_t Driver::capability_of(CUdevice device) const {
  int major = 0;
  int minor = 0;
  device_attribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
  device_attribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
  return 10 * major + minor;
}

CUcontext Driver::active_primary_context(CUdevice device) const {
  const InternalCalls internal;
  unsigned flags = 0;
  int active = 0;
  CUcontext context = nullptr;
  call("cuDevicePrimaryCtxGetState", device, &flags, &active);
  if (active != 0 && call("cuDevicePrimaryCtxRetain", &context, device) == CUDA_SUCCESS)
    call("cuDevicePrimaryCtxRelease_v2", device);
  return context;
}

std::optional<CUdevice> Driver::current_device() const {
  const InternalCalls internal;
  CUdevice device = 0;
  return context_device(&device) == CUDA_SUCCESS ? std::optional(device) : std::nullopt;
}

std::uint64_t Driver::current_context_id() const {
  const InternalCalls internal;
  std::uint64_t id = 0;
  return context_id_(nullptr, &id) == CUDA_SUCCESS ? id + 1 : 0;
}

std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

InternalCalls::InternalCalls() {
  if (depth_++ > 0) return;
  exchanged_ = Driver::installed().exchange_capture_mode(&mode_) == CUDA_SUCCESS;
}

InternalCalls::~InternalCalls() {
  if (exchanged_) Driver::installed().exchange_capture_mode(&mode_);
  --depth_;
}

}  // namespace gpuharness::intercept
