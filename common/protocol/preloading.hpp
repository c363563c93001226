#pragma once

#include <string>

#include "common/os/environment.hpp"
#include "common/protocol/variables.hpp"

namespace gpuharness::protocol {

inline std::string joined_by_colon(const std::string& first, const std::string& second) {
  return first + (first.empty() || second.empty() ? "" : ":") + second;
}

/// AddressSanitizer ends a program at once if another library is loaded before its own.
inline void let_asan_accept_preloading(os::Variables& environment) {
  std::string& options = environment["ASAN_OPTIONS"];
  options = joined_by_colon(options, asan_option_for_preload);
}

/// The library comes first, so that no other can answer a call before it has seen that call.
inline void add_preload(const std::string& library, os::Variables& environment) {
  std::string& preloaded = environment["LD_PRELOAD"];
  preloaded = joined_by_colon(library, preloaded);
  let_asan_accept_preloading(environment);
}

}  // namespace gpuharness::protocol
