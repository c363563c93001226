// libgpuharness_preload.so, which starts the harness in an attached program whose shared libraries
// start CUDA before main. A constructor would not do, because the loader runs that of a preloaded
// library after all the others. So this file waits for the first step of either way into CUDA: the
// runtime's loading of the driver, or a direct call of cuInit.
//
// `gpuharness run` uses it in the same way, to shake a program that is not attached. With --cases
// it also gives test programs their adapters. A debugger or a shell may inherit the library, so it
// needs only libc, and loads nothing into a process that has no use for the harness.
#include <cxxabi.h>
#include <dlfcn.h>

#include <atomic>
#include <cstdlib>
#include <cstring>

#include "prebuilt/first_look.hpp"
#include "prebuilt/test_start.hpp"
#include "pytest/python_environment.hpp"

namespace {

using Dlopen = void* (*)(const char*, int) noexcept;

Dlopen next_dlopen() { return reinterpret_cast<Dlopen>(dlsym(RTLD_NEXT, "dlopen")); }

/// The path in protocol::cases_variable, or null. It is kept, because the library removes it.
const char* library_for_cases() {
  static const char* path = nullptr;
  if (path == nullptr) path = std::getenv("GPUHARNESS_INTERNAL_CASES");
  return path != nullptr && *path == '/' ? path : nullptr;
}

void* function_in(const char* library, const char* name) {
  void* handle = library != nullptr ? next_dlopen()(library, RTLD_NOW | RTLD_LOCAL) : nullptr;
  return handle != nullptr ? dlsym(handle, name) : nullptr;
}

__attribute__((noinline)) void start_harness() {
  static std::atomic<bool> started{false};
  if (started.exchange(true)) return;
  // These are protocol::library_variable and protocol::early_adapter_variable.
  const char* path = std::getenv("GPUHARNESS_INTERNAL_LIBRARY");
  if (std::getenv("GPUHARNESS_INTERNAL_EARLY_ADAPTER") != nullptr && library_for_cases() != nullptr)
    path = library_for_cases();
  void* start = dlsym(RTLD_DEFAULT, "gpuharness_start_early");
  if (start == nullptr) start = function_in(path, "gpuharness_start_early");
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

using Main = int (*)(int, char**, char**);
using Procedure = void (*)();

/// The program's entry point calls this once all shared libraries are initialised, and before its
/// own initialisers. An attached program's adapter starts at much the same moment.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" __attribute__((visibility("default"))) int __libc_start_main(Main main, int argc,
                                                                        char** argv, Procedure init,
                                                                        Procedure fini,
                                                                        Procedure loaders_fini,
                                                                        void* stack_end) {
  const char* library = library_for_cases();
  gpuharness::listeners::note_start_of_test(argv);
  if (library != nullptr && dlsym(RTLD_DEFAULT, "Py_Initialize") != nullptr)
    gpuharness::listeners::offer_pytest_plugin(library, argv);
  const bool may_have_cases = library != nullptr && gpuharness::listeners::may_be_test_program();
  if (void* start = may_have_cases ? function_in(library, "gpuharness_start_prebuilt") : nullptr) {
    // libc would register this next. The session must end before the libraries are shut down, so
    // its own exit handler has to be registered later.
    if (loaders_fini != nullptr)
      abi::__cxa_atexit(reinterpret_cast<void (*)(void*)>(loaders_fini), nullptr, nullptr);
    loaders_fini = nullptr;
    reinterpret_cast<void (*)(char**)>(start)(argv);
  }
  const auto next =
      reinterpret_cast<decltype(&__libc_start_main)>(dlsym(RTLD_NEXT, "__libc_start_main"));
  return next(main, argc, argv, init, fini, loaders_fini, stack_end);
}
