// Implements the demangling functions that text.hpp declares.

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "common/os/environment.hpp"
#include "common/os/spawn.hpp"
#include "common/os/text.hpp"

namespace gpuharness::os {
namespace {

/// The C++ library refuses a longer symbol, for fear of overflowing its caller's stack.
constexpr std::size_t longest_symbol_for_library = 1024;

struct LongNames {
  std::mutex mutex;
  std::unordered_map<std::string, std::string> by_symbol;
};

/// It is never destroyed, because a test process may launch kernels while it exits.
LongNames& long_names() {
  static auto* const names = new LongNames;
  return *names;
}

/// c++filt has the same demangler as the C++ library, and so the same spelling, but can be told to
/// ignore that limit. The caller holds the mutex of long_names().
void ask_cxxfilt(const Strings& symbols) {
  std::string output;
  if (const auto tool = symbols.empty() ? std::nullopt : find_program("c++filt")) {
    Strings command{*tool, "--no-recurse-limit", "--no-verbose"};
    command.insert(command.end(), symbols.begin(), symbols.end());
    output = output_of(command, Seconds(2));
  }
  // An answer without its line feed was cut short.
  const Strings names = split(output.substr(0, output.rfind('\n') + 1), "\n");
  for (std::size_t i = 0; i < symbols.size(); ++i)
    long_names().by_symbol[symbols[i]] = i < names.size() ? names[i] : symbols[i];
}

/// With -rdc, nvcc puts "__nv_static_LENGTH_FILEID_" before the symbol of a static kernel. The id
/// depends on the build folder.
std::string without_static_prefix(const std::string& symbol) {
  constexpr std::string_view prefix = "__nv_static_";
  if (!symbol.starts_with(prefix)) return symbol;
  const std::size_t digits_end = std::min(symbol.find('_', prefix.size()), symbol.size());
  const auto length =
      to_unsigned(std::string_view(symbol).substr(prefix.size(), digits_end - prefix.size()));
  const bool fits = length && *length < symbol.size() && digits_end + *length + 2 < symbol.size();
  return fits ? symbol.substr(digits_end + *length + 2) : symbol;
}

bool was_refused(const std::string& name) {
  return name.size() > longest_symbol_for_library && name.starts_with("_Z");
}

}  // namespace

std::string demangle_if_short(const std::string& symbol) {
  std::string plain = without_static_prefix(symbol);
  // Without this test a C kernel named "f" would come back as "float".
  if (!plain.starts_with("_Z")) return plain;
  // nvlink puts "$NUMBER" after the symbol of a device function that it has copied.
  const std::size_t last = plain.find_last_not_of("0123456789");
  const std::string original = plain[last] == '$' ? plain.substr(0, last) : plain;
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(original.c_str(), nullptr, nullptr, nullptr), std::free);
  return name ? std::string(name.get()) : plain;
}

std::string demangle(const std::string& symbol) { return demangle_all({symbol})[0]; }

Strings demangle_all(const Strings& symbols) {
  constexpr std::size_t most_argument_bytes = 100'000;
  Strings names;
  for (const std::string& symbol : symbols) names.push_back(demangle_if_short(symbol));
  if (std::none_of(names.begin(), names.end(), was_refused)) return names;

  const std::scoped_lock lock(long_names().mutex);
  Strings batch;
  std::size_t bytes = 0;
  for (const std::string& name : names) {
    if (!was_refused(name) || long_names().by_symbol.contains(name)) continue;
    batch.push_back(name);
    bytes += name.size();
    if (bytes < most_argument_bytes) continue;
    ask_cxxfilt(std::exchange(batch, {}));
    bytes = 0;
  }
  ask_cxxfilt(batch);
  for (std::string& name : names) {
    if (was_refused(name)) name = long_names().by_symbol.at(name);
  }
  return names;
}

}  // namespace gpuharness::os
