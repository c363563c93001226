// The function of <gpuharness/detail/arrays.hpp>, which the matchers for device arrays call.
#include <array>
#include <bit>
#include <stdexcept>

#include "listeners/gtest/array_difference.hpp"
#include "listeners/gtest/array_reading.hpp"

namespace gpuharness::detail {
namespace {

values::Format format_of(const ArrayView& array) {
  using F = values::Format;
  // Each list is in the order of the widths 1, 2, 4 and 8.
  constexpr std::array signed_formats{F::int8, F::int16, F::int32, F::int64};
  constexpr std::array unsigned_formats{F::uint8, F::uint16, F::uint32, F::uint64};
  constexpr std::array float_formats{F::half, F::float32, F::float64};
  const auto rank = static_cast<std::size_t>(std::countr_zero(array.width));
  if (array.kind == NumberKind::signed_integer) return signed_formats.at(rank);
  if (array.kind == NumberKind::unsigned_integer) return unsigned_formats.at(rank);
  return array.kind == NumberKind::bfloat16 ? F::bfloat16 : float_formats.at(rank - 1);
}

/// An array on the host, which owns its elements if they were copied from the device.
struct ReadArray {
  ReadArray(const ArrayView& view, const std::string& name)
      : copy(view.is_on_device && view.count > 0
                 ? listeners::read_device_array(intercept::Driver::require(), view, name)
                 : nullptr),
        array{copy ? copy.get() : static_cast<const char*>(view.data), view.count,
              format_of(view)} {}

  listeners::HostBytes copy;
  listeners::HostArray array;
};

std::optional<std::string> read_and_compare(const ArrayView& actual, const ArrayView& expected,
                                            Tolerance tolerance) {
  if (!(tolerance.absolute >= 0 && tolerance.relative >= 0)) {
    throw std::runtime_error("a tolerance is negative or NaN");
  }
  if (actual.count != expected.count) {
    return "whose size should be " + std::to_string(expected.count);
  }
  // The array under test is read last, so that it is the latest data to have come from the device.
  const ReadArray wanted(expected, "the expected array");
  const ReadArray found(actual, "the array");
  return listeners::describe_difference(found.array, wanted.array, tolerance);
}

}  // namespace

ArrayComparison compare_arrays(const ArrayView& actual, const ArrayView& expected,
                               Tolerance tolerance) noexcept {
  thread_local std::string explanation;
  try {
    const auto difference = read_and_compare(actual, expected, tolerance);
    explanation = difference.value_or("");
    return {difference ? ArrayVerdict::different : ArrayVerdict::same, explanation.c_str()};
  } catch (const std::exception& error) {
    explanation = std::string("because ") + error.what();
    return {ArrayVerdict::cannot_compare, explanation.c_str()};
  }
}

}  // namespace gpuharness::detail
