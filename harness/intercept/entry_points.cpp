#include "harness/intercept/entry_points.hpp"

#include <map>
#include <stdexcept>
#include <utility>

#include "harness/intercept/driver.hpp"
#include "harness/intercept/elf_symbols.hpp"

namespace gpuharness::capture {
namespace {

/// Filled before main, and only read afterwards.
std::map<void*, void*>& replacements() {
  static auto* const table = new std::map<void*, void*>;
  return *table;
}

/// cuGetProcAddress returns the addresses that the driver exports, whatever name and version were
/// asked for, so the address alone identifies an entry point.
template <class... Rest>
CUresult look_up(CUresult (*original)(const char*, void**, int, cuuint64_t, Rest...),
                 bool /*per_thread*/, const char* name, void** address, int version,
                 cuuint64_t flags, Rest... rest) {
  const CUresult result = original(name, address, version, flags, rest...);
  if (result != CUDA_SUCCESS || address == nullptr) return result;
  const auto found = replacements().find(*address);
  if (found != replacements().end()) *address = found->second;
  return result;
}

}  // namespace

void replace_entry_point(const char* symbol, void** original, void* replacement) {
  if (Driver::get() == nullptr) throw std::runtime_error(Driver::load_error());
  static bool lookups_wrapped = false;
  if (!std::exchange(lookups_wrapped, true)) {
    Wrapped<&look_up<>>::install("cuGetProcAddress");
    Wrapped<&look_up<void*>>::install("cuGetProcAddress_v2");
  }
  *original = Driver::get()->find(symbol);
  if (*original == nullptr) return;
  if (!redirect_symbol(symbol, *original, replacement)) {
    throw std::runtime_error(std::string("the driver's ") + symbol + " could not be intercepted");
  }
  replacements()[*original] = replacement;
}

}  // namespace gpuharness::capture
