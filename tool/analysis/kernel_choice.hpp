#pragma once

#include <algorithm>
#include <string>

#include "tool/analysis/kernel_names.hpp"
#include "tool/support/pattern.hpp"

namespace gpuharness::analysis {

/// Gives those of `names` that the option --kernel means by `wanted`. An id or a whole name comes
/// first, because a word such as "facade" could be an id or an expression. Throws for a malformed
/// expression.
inline os::Strings kernels_matching(const std::string& wanted, const os::Strings& names) {
  const std::string id = os::lower(wanted.substr(wanted.starts_with('#') ? 1 : 0));
  os::Strings found;
  std::copy_if(names.begin(), names.end(), std::back_inserter(found),
               [&](const std::string& name) { return name == wanted || kernel_id(name) == id; });
  if (!found.empty()) return found;
  const support::Pattern pattern(wanted);
  std::copy_if(names.begin(), names.end(), std::back_inserter(found),
               [&](const std::string& name) { return pattern.found_in(name); });
  return found;
}

}  // namespace gpuharness::analysis
