#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "common/os/text.hpp"

namespace gpuharness::debuginfo {

/// Reads the names of a kernel's parameters from its source text, where its declaration is at or
/// just around `line`. `signature` is its demangled name. A parameter without a name gives an empty
/// text. There is no result if the source does not show the kernel there, as when a macro defines
/// it, or if the list has a parameter pack or a preprocessor directive.
std::optional<os::Strings> parameter_names_in_source(std::string_view source, std::uint32_t line,
                                                     std::string_view signature);

}  // namespace gpuharness::debuginfo
