#pragma once

#include <optional>
#include <string>

#include "common/os/text.hpp"

namespace gpuharness::settings {

/// Returns the one of `names` that `typed` is closest to, if two typing errors would explain it.
/// Upper and lower case count as equal.
std::optional<std::string> closest_spelling(const std::string& typed, const os::Strings& names);

}  // namespace gpuharness::settings
