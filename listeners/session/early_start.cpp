#include "listeners/session/early_start.hpp"

#include <cuda.h>
#include <dlfcn.h>

#include <charconv>
#include <cstdlib>

namespace gpuharness::listeners {
namespace {

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string hex;
  for (const unsigned char byte : bytes) hex += {digits[byte / 16], digits[byte % 16]};
  return hex;
}

std::optional<std::string> from_hex(std::string_view hex) {
  std::string bytes;
  for (; hex.size() >= 2; hex.remove_prefix(2)) {
    unsigned char byte = 0;
    if (std::from_chars(hex.data(), &hex[1] + 1, byte, 16).ptr != &hex[1] + 1) return std::nullopt;
    bytes += static_cast<char>(byte);
  }
  return hex.empty() ? std::optional(bytes) : std::nullopt;
}

/// Removes the first entry that ends in `ending` from a list with colons, and leaves the rest of
/// the text as it is. Returns whether there was such an entry.
bool remove_entry(const char* variable, const std::string& ending) {
  std::string list = os::env(variable).value_or("") + ":";
  const std::size_t found = list.find(ending + ":");
  if (found == std::string::npos) return false;
  const std::size_t begin = list.find_last_of(": ", found) + 1;
  list.erase(begin, found + ending.size() + 1 - begin);
  if (list.empty()) {
    unsetenv(variable);
  } else {
    setenv(variable, list.substr(0, list.size() - 1).c_str(), 1);
  }
  return true;
}

}  // namespace

/// The form is FRAMEWORK:UNIT:NAME=VALUE:..., with each value in hexadecimal.
std::string AdapterFacts::text() const {
  os::Strings words{framework, unit == Unit::cases ? "cases" : "loops"};
  for (const auto& [name, value] : defaults) words.push_back(name + "=" + to_hex(value));
  return os::join(words, ":");
}

std::optional<AdapterFacts> AdapterFacts::from_text(const std::string& text) {
  const os::Strings words = os::split(text, ":");
  if (words.size() < 2) return std::nullopt;
  AdapterFacts facts{words[0], words[1] == "cases" ? Unit::cases : Unit::timed_loops};
  for (auto word = words.begin() + 2; word != words.end(); ++word) {
    const std::size_t equals = word->find('=');
    const auto value =
        equals != std::string::npos ? from_hex(word->substr(equals + 1)) : std::nullopt;
    if (!value) return std::nullopt;
    facts.defaults[word->substr(0, equals)] = *value;
  }
  return facts;
}

bool cuda_has_started() {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (driver == nullptr) return false;
  // A driver that the program is linked with is loaded from the start, and is in the global scope.
  const bool loaded_on_demand = dlsym(RTLD_DEFAULT, "cuInit") == nullptr;
  const auto count_devices =
      reinterpret_cast<CUresult (*)(int*)>(dlsym(driver, "cuDeviceGetCount"));
  int devices = 0;
  const bool started =
      loaded_on_demand || (count_devices != nullptr && count_devices(&devices) == CUDA_SUCCESS);
  dlclose(driver);
  return started;
}

void restore_users_preload() {
  if (remove_entry("LD_PRELOAD", std::string("/") + protocol::preload_library)) {
    remove_entry("ASAN_OPTIONS", protocol::asan_option_for_preload);
  }
}

}  // namespace gpuharness::listeners
