#pragma once

#include <cuda.h>

#include <string>

namespace gpuharness::capture {

/// The CUDA driver, loaded on first use and never linked. Loading it initialises nothing.
/// Entries that the installed driver lacks return CUDA_ERROR_NOT_SUPPORTED.
class Driver {
 public:
  template <class... Args>
  struct Entry {
    CUresult (*function)(Args...) = nullptr;
    CUresult operator()(Args... args) const {
      return function != nullptr ? function(args...) : CUDA_ERROR_NOT_SUPPORTED;
    }
  };

  /// Null if there is no driver; load_error() then says why.
  static const Driver* get();
  static std::string load_error();

  /// As in "CUDA_ERROR_ILLEGAL_ADDRESS".
  std::string error_name(CUresult result) const;

  /// 13000 for CUDA 13.0.
  int version() const;

  template <class... Args>
  void bind(Entry<Args...>& entry, const char* symbol) const {
    entry.function = reinterpret_cast<CUresult (*)(Args...)>(find(symbol));
  }
  void* find(const char* symbol) const;

  /// For entry points that are seldom called. The arguments must have their exact types.
  template <class... Args>
  CUresult call(const char* symbol, Args... args) const {
    Entry<Args...> entry;
    bind(entry, symbol);
    return entry(args...);
  }

  Entry<CUcontext*> current_context;
  Entry<CUcontext> set_context;
  Entry<> synchronize_context;
  Entry<CUdevice*> context_device;
  Entry<char*, int, CUdevice> device_name;
  Entry<int*, CUdevice_attribute, CUdevice> device_attribute;
  Entry<CUstream, CUstreamCaptureStatus*> stream_is_capturing;
  Entry<CUstream> query_stream;
  Entry<CUstream> synchronize_stream;
  Entry<CUstreamCaptureMode*> exchange_capture_mode;
  Entry<const char**, CUfunction> function_name;
  Entry<const char**, CUfunction> kernel_name;
  Entry<int*, CUfunction_attribute, CUfunction> function_attribute;
  Entry<int*, CUfunction_attribute, CUfunction, CUdevice> kernel_attribute;

 private:
  explicit Driver(void* library);

  void* library_;
  Entry<int*> get_version_;
  Entry<CUresult, const char**> get_error_name_;
};

/// "13.0" for 13000.
std::string version_text(int version);

/// While one lives, this thread's CUDA calls are the harness's own: they are not recorded, and
/// they are allowed although another thread is capturing a graph.
class OwnCalls {
 public:
  OwnCalls();
  OwnCalls(const OwnCalls&) = delete;
  OwnCalls& operator=(const OwnCalls&) = delete;
  ~OwnCalls();

  static bool active();

 private:
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
  bool exchanged_ = false;
};

}  // namespace gpuharness::capture
