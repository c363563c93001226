#pragma once

#include <fnmatch.h>

#include <string>

namespace gpuharness::settings {

/// Matches as a GoogleTest filter does, in which only * and ? are special.
inline bool matches_wildcards(const std::string& pattern, const std::string& name) {
  std::string escaped;
  for (const char c : pattern) {
    if (c == '[' || c == '\\') escaped += '\\';
    escaped += c;
  }
  return fnmatch(escaped.c_str(), name.c_str(), 0) == 0;
}

}  // namespace gpuharness::settings
