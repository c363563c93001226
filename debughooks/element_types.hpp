#pragma once

#include <optional>
#include <string>
#include <string_view>

/// Searches a buffer for NaNs and infinities, going by the element type in the kernel's signature.
/// A vector type such as float4 counts as its elements.
namespace gpuharness::debughooks {

/// Whether the type is a floating-point type that can be searched, or an integer that need not be.
bool is_known_element_type(const std::string& type);

/// Gives a text such as "a NaN to element 7" for the first NaN or infinity in `after` that was not
/// in `before`. Gives nothing if there is none, or if `type` is not a floating-point type.
std::optional<std::string> first_new_non_finite(std::string_view before, std::string_view after,
                                                const std::string& type);

}  // namespace gpuharness::debughooks
