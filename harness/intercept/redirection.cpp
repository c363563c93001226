#include "harness/intercept/redirection.hpp"

#include <map>
#include <stdexcept>
#include <utility>

#include "harness/intercept/driver.hpp"
#include "harness/intercept/elf_symbols.hpp"

namespace gpuharness::intercept {
namespace {

/// Maps the driver's functions to their replacements. It is filled before the program's first CUDA
/// call and only read afterwards, so it needs no lock.
std::map<void*, void*>& replacements() {
  static auto* const table = new std::map<void*, void*>;
  return *table;
}

/// cuGetProcAddress returns an address that the driver also exports, whatever name and version were
/// asked for, so the address alone identifies the entry point.
template <class... Rest>
CUresult get_proc_address(CUresult (*original)(const char*, void**, int, cuuint64_t, Rest...),
                          bool /*per_thread*/, const char* name, void** address, int version,
                          cuuint64_t flags, Rest... rest) {
  const CUresult result = original(name, address, version, flags, rest...);
  if (result != CUDA_SUCCESS || address == nullptr) return result;
  const auto found = replacements().find(*address);
  if (found != replacements().end()) *address = found->second;
  return result;
}

}  // namespace

void replace_entry_point(const std::string& symbol, void** original, void* replacement) {
  const Driver& driver = Driver::require();
  static bool lookups_redirected = false;
  if (!std::exchange(lookups_redirected, true)) {
    Redirection<"cuGetProcAddress", &get_proc_address<>>::install();
    Redirection<"cuGetProcAddress_v2", &get_proc_address<void*>>::install();
  }
  if (*original != nullptr) return;
  *original = driver.find(symbol.c_str());
  if (*original == nullptr) return;
  if (!redirect_symbol(symbol, *original, replacement)) {
    throw std::runtime_error("the driver's " + symbol + " could not be intercepted");
  }
  replacements()[*original] = replacement;
}

}  // namespace gpuharness::intercept
