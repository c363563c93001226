#pragma once

#include <algorithm>
#include <string>

#include "common/protocol/invocation.hpp"

/// Edits the flags of GoogleTest and Google Benchmark. Both read a flag `--name=value` from the
/// arguments, and otherwise from the environment variable NAME.
namespace gpuharness::frameworks::google_flags {

inline void drop(os::Strings& arguments, const std::string& name) {
  std::erase_if(arguments, [&](const auto& word) { return protocol::flag_name(word) == name; });
}

inline void set(os::Strings& arguments, const std::string& name, const std::string& value) {
  drop(arguments, name);
  arguments.push_back("--" + name + "=" + value);
}

inline void drop_variable(os::Variables& environment, const std::string& name) {
  std::erase_if(environment, [&](const auto& entry) { return os::lower(entry.first) == name; });
}

/// Removes the flag in both of its forms.
inline void drop(protocol::Invocation& invocation, const std::string& name) {
  drop(invocation.arguments, name);
  drop_variable(invocation.environment, name);
}

/// Sets the flag as an argument, and removes its variable.
inline void set(protocol::Invocation& invocation, const std::string& name,
                const std::string& value) {
  set(invocation.arguments, name, value);
  drop_variable(invocation.environment, name);
}

}  // namespace gpuharness::frameworks::google_flags
