// libgpuharness_injection.so: the way into a program that is not attached.
#include <dlfcn.h>

#include <gpuharness/detail/runtime.hpp>

namespace {

/// A replay has it preloaded, because CUDA's hook comes too late to intercept launches and is taken
/// by compute-sanitizer.
__attribute__((constructor)) void on_load() { gpuharness::detail::start_unattached(true); }

}  // namespace

/// The driver calls this from cuInit, in the library that CUDA_INJECTION64_PATH names.
extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
  gpuharness::detail::start_unattached(false);
  return 1;
}

/// A program may open a range before its first CUDA call.
extern "C" __attribute__((visibility("default"))) int InitializeInjectionNvtx2(void* get_table) {
  gpuharness::detail::start_unattached(false);
  const auto collector =
      reinterpret_cast<int (*)(void*)>(dlsym(RTLD_NEXT, "InitializeInjectionNvtx2"));
  return collector != nullptr ? collector(get_table) : 0;
}
