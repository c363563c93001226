#pragma once

#include <gpuharness/detail/arrays.hpp>
#include <optional>
#include <string>

#include "common/values/number_format.hpp"

namespace gpuharness::listeners {

struct HostArray {
  const char* data = nullptr;
  std::size_t count = 0;
  values::Format format = values::Format::int32;

  values::Number operator[](std::size_t index) const {
    return values::read_number(data + index * values::width_of(format), format);
  }
};

/// Compares two arrays of the same size, and gives nothing if they match. Otherwise it says how
/// many elements differ, which is the first, and what all of them have in common.
///
/// The explanation of wrong results reads the element from the phrase "the first is element 7,
/// which is 3 and should be 4", so that phrase must keep its form.
std::optional<std::string> describe_difference(const HostArray& actual, const HostArray& expected,
                                               detail::Tolerance tolerance);

}  // namespace gpuharness::listeners
