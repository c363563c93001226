#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tool/replay/values/printed_number.hpp"

/// Reads the message of a failed GoogleTest or gMock assertion.
namespace gpuharness::replay {

/// A side of an assertion that is no literal, and so may have come from the device.
struct Operand {
  int side = 0;  ///< 0 for the left one or a matcher's argument, and 1 for the right one.
  /// The values that were printed, which lie side by side in memory: one number, the first elements
  /// of a container, or the words of an object that was printed as bytes.
  std::vector<PrintedNumber> start;
  /// How many values after the first the rejected one lies. Two containers that differ only past
  /// their printed elements leave that open.
  std::optional<std::uint64_t> index;
  std::optional<PrintedNumber> value;     ///< The rejected value, if it was printed.
  std::optional<PrintedNumber> expected;  ///< The value that it should have been, or been near.
  std::string expectation;                ///< Completes "Expected ...". It may be empty.
  bool should_be_greater = false;
  std::size_t object_bytes = 0;  ///< The size of an object that was printed as bytes.
  /// The part of the message that does not depend on this operand. A failure on the same line with
  /// the same context is taken for the same check.
  std::string context;
  /// Whole numbers in what the test added to the message, one of which may be an index.
  std::vector<std::uint64_t> mentioned;

  bool is_truth_value() const { return value && (value->text == "true" || value->text == "false"); }
};

/// Gives nothing for a message that shows no numbers, such as that of two strings.
std::vector<Operand> operands_in(std::string_view message);

}  // namespace gpuharness::replay
