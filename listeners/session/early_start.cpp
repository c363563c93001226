#include "listeners/session/early_start.hpp"

#include <cuda.h>
#include <dlfcn.h>

#include <cstdlib>

#include "common/os/signature.hpp"
#include "common/protocol/preloading.hpp"
#include "listeners/session/installation.hpp"

namespace gpuharness::listeners {
namespace {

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
  for (const auto& [name, value] : defaults) words.push_back(name + "=" + os::to_hex(value));
  return os::join(words, ":");
}

std::optional<AdapterFacts> AdapterFacts::from_text(const std::string& text) {
  const os::Strings words = os::split(text, ":");
  if (words.size() < 2) return std::nullopt;
  AdapterFacts facts{words[0], words[1] == "cases" ? Unit::cases : Unit::timed_loops};
  for (auto word = words.begin() + 2; word != words.end(); ++word) {
    const std::size_t equals = word->find('=');
    if (equals == std::string::npos) return std::nullopt;
    const std::string digits = word->substr(equals + 1);
    const std::string& value = facts.defaults[word->substr(0, equals)] = os::from_hex(digits);
    if (os::to_hex(value) != digits) return std::nullopt;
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
  unsetenv(protocol::library_variable);
  while (remove_entry("LD_PRELOAD", std::string("/") + protocol::preload_library))
    remove_entry("ASAN_OPTIONS", protocol::asan_option_for_preload);
}

void preload_into_children(const std::string& link) {
  restore_users_preload();
  os::Variables added{{"LD_PRELOAD", os::env("LD_PRELOAD").value_or("")},
                      {"ASAN_OPTIONS", os::env("ASAN_OPTIONS").value_or("")},
                      {protocol::library_variable, injection_library_path()}};
  protocol::add_preload(link, added);
  for (const auto& [name, value] : added) setenv(name.c_str(), value.c_str(), 1);
}

}  // namespace gpuharness::listeners
