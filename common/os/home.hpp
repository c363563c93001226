#pragma once

#include <stdexcept>
#include <string>

#include "common/os/environment.hpp"

namespace gpuharness::os {

/// Replaces the "~" of "~" or "~/x" with the home folder. A shell leaves it alone in quotes and
/// after "--option=", and CI files pass through no shell at all. Throws std::runtime_error for
/// "~user/x", and if HOME is not set, since a folder with such a name is never what was meant.
inline std::string expand_home(const std::string& path) {
  if (!path.starts_with('~')) return path;
  const std::string home = env("HOME").value_or("");
  const bool is_own_home = path == "~" || path.starts_with("~/");
  if (is_own_home && !home.empty()) return home + path.substr(1);
  if (!is_own_home && path.find('/') == std::string::npos) return path;
  throw std::runtime_error("cannot expand the ~ in " + shell_quote(path) +
                           (is_own_home ? ", as HOME is not set" : "") + "; write the full path");
}

}  // namespace gpuharness::os
