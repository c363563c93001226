#pragma once

#include <cuda.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace gpuharness::intercept {

/// The CUDA driver's functions. gpuharness never links the driver, so that an attached program
/// still starts on a machine without one. Calling a function that the driver lacks, or any function
/// when there is no driver, returns CUDA_ERROR_NOT_SUPPORTED.
class Driver {
 public:
  template <class... Args>
  struct Entry {
    CUresult (*function)(Args...) = nullptr;
    CUresult operator()(Args... args) const {
      return function != nullptr ? function(args...) : CUDA_ERROR_NOT_SUPPORTED;
    }
  };

  /// Gives the address of a function, or null. Unit tests make a driver from a lookup of their own.
  using Lookup = std::function<void*(const char* symbol)>;
  explicit Driver(Lookup lookup);

  /// This machine's libcuda.so.1, which is loaded on first use. Loading it does not start CUDA.
  static const Driver& installed();
  /// As installed(), but throws std::runtime_error with the loader's message if there is none.
  static const Driver& require();

  /// Gives a name such as "CUDA_ERROR_ILLEGAL_ADDRESS".
  std::string error_name(CUresult result) const;

  /// Gives 13000 for a driver that supports CUDA 13.0.
  int version() const;

  /// Give "NVIDIA H100", and 90 for compute capability 9.0.
  std::string name_of(CUdevice device) const;
  std::uint32_t capability_of(CUdevice device) const;

  /// Gives null if the device's primary context does not exist at present.
  CUcontext active_primary_context(CUdevice device) const;

  /// These two are about the calling thread's context. The id is 0 if there is none. Unlike the
  /// handle, it changes when cudaDeviceReset makes the context anew.
  std::optional<CUdevice> current_device() const;
  std::uint64_t current_context_id() const;

  void* find(const char* symbol) const { return lookup_(symbol); }

  template <class... Args>
  void bind(Entry<Args...>& entry, const char* symbol) const {
    entry.function = reinterpret_cast<CUresult (*)(Args...)>(find(symbol));
  }

  /// Looks a function up and calls it, which suits those that are seldom needed. No conversion
  /// takes place, so each argument must have exactly the type of its parameter.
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
  Lookup lookup_;
  Entry<CUcontext, std::uint64_t*> context_id_;
  Entry<int*> get_version_;
  Entry<CUresult, const char**> get_error_name_;
};

/// Gives "13.0" for 13000.
std::string version_text(int version);

/// Marks the CUDA calls that this thread makes, for as long as the object lives, as the harness's
/// own. Such calls are neither intercepted nor recorded. The thread's stream capture mode is
/// relaxed meanwhile, so that they cannot invalidate a graph that another thread is capturing.
class InternalCalls {
 public:
  InternalCalls();
  InternalCalls(const InternalCalls&) = delete;
  InternalCalls& operator=(const InternalCalls&) = delete;
  ~InternalCalls();

  static bool active() { return depth_ > 0; }

 private:
  static inline thread_local int depth_ = 0;
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
  bool exchanged_ = false;
};

/// Says why dlopen has just failed. A missing file is put in other words than the loader's, because
/// a test's FAIL_REGULAR_EXPRESSION may look for those.
std::string load_error();

}  // namespace gpuharness::intercept
