#include "harness/intercept/driver.hpp"

#include <dlfcn.h>

namespace gpuharness::capture {
namespace {

struct Library {
  void* handle;
  std::string error;
};

const Library& driver_library() {
  static const auto* const loaded = [] {
    void* handle = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    return new Library{handle, handle == nullptr ? dlerror() : ""};
  }();
  return *loaded;
}

thread_local int own_calls = 0;

}  // namespace

Driver::Driver(void* library) : library_(library) {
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
  bind(get_version_, "cuDriverGetVersion");
  bind(get_error_name_, "cuGetErrorName");
}

const Driver* Driver::get() {
  static const Driver* const driver =
      driver_library().handle != nullptr ? new Driver(driver_library().handle) : nullptr;
  return driver;
}

std::string Driver::load_error() {
  return "no CUDA driver was found (" + driver_library().error + ")";
}

void* Driver::find(const char* symbol) const { return dlsym(library_, symbol); }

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

std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

OwnCalls::OwnCalls() {
  if (own_calls++ > 0 || Driver::get() == nullptr) return;
  exchanged_ = Driver::get()->exchange_capture_mode(&mode_) == CUDA_SUCCESS;
}

OwnCalls::~OwnCalls() {
  if (exchanged_) Driver::get()->exchange_capture_mode(&mode_);
  --own_calls;
}

bool OwnCalls::active() { return own_calls > 0; }

}  // namespace gpuharness::capture
