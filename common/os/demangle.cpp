// Implements demangle() and demangle_if_short(), which text.hpp declares.

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "common/os/environment.hpp"
#include "common/os/spawn.hpp"
#include "common/os/text.hpp"

namespace gpuharness::os {
namespace {

/// The C++ library refuses a longer symbol, for fear of overflowing its caller's stack.
constexpr std::size_t longest_symbol_for_library = 1024;

/// c++filt has the same demangler as the C++ library, and so the same spelling, but can be told to
/// ignore that limit.
std::string ask_cxxfilt(const std::string& symbol) {
  const auto tool = find_program("c++filt");
  if (!tool) return symbol;
  const std::string name =
      output_of({*tool, "--no-recurse-limit", "--no-verbose", symbol}, Seconds(2));
  // An answer without its line feed was cut short.
  return name.size() > 1 && name.ends_with('\n') ? trim(name) : symbol;
}

std::string demangle_long_symbol(const std::string& symbol) {
  struct Cache {
    std::mutex mutex;
    std::unordered_map<std::string, std::string> names;
  };
  // The cache is never destroyed, because a test process may launch kernels while it exits.
  static auto* const cache = new Cache;
  const std::scoped_lock lock(cache->mutex);
  const auto [entry, is_new] = cache->names.try_emplace(symbol);
  if (is_new) entry->second = ask_cxxfilt(symbol);
  return entry->second;
}

}  // namespace

std::string demangle_if_short(const std::string& symbol) {
  // Without this test a C kernel named "f" would come back as "float".
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return name ? std::string(name.get()) : symbol;
}

std::string demangle(const std::string& symbol) {
  const std::string name = demangle_if_short(symbol);
  const bool was_refused = name.size() > longest_symbol_for_library && name.starts_with("_Z");
  return was_refused ? demangle_long_symbol(symbol) : name;
}

}  // namespace gpuharness::os
