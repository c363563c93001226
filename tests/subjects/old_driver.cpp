// Preloaded, this hides the two functions that name a kernel, as a driver before CUDA 12.3 lacks
// them.
#include <dlfcn.h>

#include <string_view>

extern "C" void* dlsym(void* handle, const char* name) {
  using Lookup = void* (*)(void*, const char*);
  static const auto real = reinterpret_cast<Lookup>(dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34"));
  const std::string_view symbol = name;
  return symbol == "cuFuncGetName" || symbol == "cuKernelGetName" ? nullptr : real(handle, name);
}
