// libgpuharness_preload.so, which starts the harness in an attached program whose shared libraries
// start CUDA before main. A constructor would not do, because the loader runs that of a preloaded
// library after all the others. So this file waits for the first step of either way into CUDA: the
// runtime's loading of the driver, or a direct call of cuInit.
//
// `gpuharness run` uses it in the same way, to shake a program that is not attached. A debugger or
// a shell may inherit the library, so it needs only libc.
#include <dlfcn.h>

#include <atomic>
#include <cstdlib>
#include <cstring>

namespace {

using Dlopen = void* (*)(const char*, int) noexcept;

Dlopen next_dlopen() { return reinterpret_cast<Dlopen>(dlsym(RTLD_NEXT, "dlopen")); }

__attribute__((noinline)) void start_harness() {
  static std::atomic<bool> started{false};
  if (started.exchange(true)) return;
  void* start = dlsym(RTLD_DEFAULT, "gpuharness_start_early");
  // This is protocol::library_variable.
  if (const char* path = std::getenv("GPUHARNESS_INTERNAL_LIBRARY");
      start == nullptr && path != nullptr) {
    void* injection = next_dlopen()(path, RTLD_NOW | RTLD_LOCAL);
    if (injection != nullptr) start = dlsym(injection, "gpuharness_start_early");
  }
  Dl_info library{};
  if (start == nullptr || dladdr(start, &library) == 0) return;
  // The library is loaded, but the loader may not have run its initialisers yet. This makes it.
  if (next_dlopen()(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD) == nullptr) return;
  reinterpret_cast<void (*)()>(start)();
}

}  // namespace

/// The last call must be compiled as a jump. dlopen searches the RUNPATH of the object that it
/// returns to, and that has to be the real caller.
extern "C" __attribute__((visibility("default"))) void* dlopen(const char* file,
                                                               int mode) noexcept {
  if (file != nullptr && std::strstr(file, "libcuda.so") != nullptr) start_harness();
  return next_dlopen()(file, mode);
}

extern "C" __attribute__((visibility("default"))) int cuInit(unsigned flags) {
  constexpr int not_initialized = 3;  // CUDA_ERROR_NOT_INITIALIZED
  start_harness();
  void* init = dlsym(RTLD_NEXT, "cuInit");
  // RTLD_NEXT does not see a driver that was loaded with RTLD_LOCAL.
  void* driver = init == nullptr ? next_dlopen()("libcuda.so.1", RTLD_LAZY) : nullptr;
  if (driver != nullptr) init = dlsym(driver, "cuInit");
  return init != nullptr ? reinterpret_cast<int (*)(unsigned)>(init)(flags) : not_initialized;
}
