#pragma once

#include <string>
#include <string_view>

#include "common/os/text.hpp"

namespace gpuharness::os {

/// The parameter types in a demangled name, without const, volatile and restrict: "float*", "int".
Strings parameter_types(std::string_view function);

/// The value in `bytes`, as far as `type` tells how to read it; otherwise in hexadecimal.
std::string value_text(std::string_view bytes, const std::string& type);

std::string to_hex(std::string_view bytes);
std::string from_hex(std::string_view digits);

}  // namespace gpuharness::os
