// libgpuharness_injection.so, through which the harness gets into a program that is not attached.
#include <dlfcn.h>

#include "unattached_interface.hpp"

namespace {

/// A replay has this library preloaded. CUDA's injection hook would not do there: it comes too late
/// to intercept launches, and compute-sanitizer needs it for itself.
__attribute__((constructor)) void on_load() { gpuharness_start_unattached(true); }

}  // namespace

/// The driver calls this from cuInit, in the library that CUDA_INJECTION64_PATH names.
extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
  gpuharness_start_unattached(false);
  return 1;
}

/// NVTX calls this, which comes first if the program opens a range before its first CUDA call.
extern "C" __attribute__((visibility("default"))) int InitializeInjectionNvtx2(void* get_table) {
  gpuharness_start_unattached(false);
  const auto collector =
      reinterpret_cast<int (*)(void*)>(dlsym(RTLD_NEXT, "InitializeInjectionNvtx2"));
  return collector != nullptr ? collector(get_table) : 0;
}

/// NVTX calls this for each of its extensions that the program uses.
extern "C" __attribute__((visibility("default"))) int InitializeInjectionNvtxExtension(
    void* extension) {
  gpuharness_start_unattached(false);
  const auto collector =
      reinterpret_cast<int (*)(void*)>(dlsym(RTLD_NEXT, "InitializeInjectionNvtxExtension"));
  return collector != nullptr ? collector(extension) : 0;
}
