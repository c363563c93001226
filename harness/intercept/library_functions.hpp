#pragma once

#include <dlfcn.h>
#include <link.h>

#include <stdexcept>
#include <string>

namespace gpuharness::intercept {

/// Fills a table of function pointers from a library that dlopen has loaded.
class LibraryFunctions {
 public:
  explicit LibraryFunctions(void* library) : library_(library) {}

  std::string path() const {
    link_map* object = nullptr;
    dlinfo(library_, RTLD_DI_LINKMAP, &object);
    return object->l_name;
  }

  /// Throws std::runtime_error if the library lacks the symbol.
  template <class Function>
  void operator()(Function& entry, const char* symbol) const {
    entry = reinterpret_cast<Function>(dlsym(library_, symbol));
    if (entry == nullptr) throw std::runtime_error(path() + " has no " + symbol);
  }

 private:
  void* library_;
};

}  // namespace gpuharness::intercept
