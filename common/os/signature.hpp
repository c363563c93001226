#pragma once

#include <string>
#include <string_view>

#include "common/os/text.hpp"

/// Reads a kernel's signature and the bytes of its arguments.
namespace gpuharness::os {

/// The parameter types in a demangled name, without const, volatile and restrict: "float*", "int".
Strings parameter_types(std::string_view function);

/// Formats an argument as a number or pointer if `type` is one, and otherwise in hexadecimal.
std::string value_text(std::string_view bytes, const std::string& type);

std::string to_hex(std::string_view bytes);
std::string from_hex(std::string_view digits);

}  // namespace gpuharness::os
