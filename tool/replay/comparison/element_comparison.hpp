#pragma once

#include <optional>

#include "common/values/number_format.hpp"
#include "tool/replay/comparison/buffer.hpp"

namespace gpuharness::replay::comparison {

/// The relative difference up to which two numbers are equal, if the user has given none.
double default_tolerance(values::Format format);

struct Mismatch {
  std::uint64_t offset = 0;  ///< That of the first element that differs.
  std::uint64_t count = 0;
};

/// Compares what one launch wrote to one buffer in two replays.
class ElementComparison {
 public:
  /// If the buffer's format is not known, it is guessed from what `failing` and `good` hold. The
  /// buffer must outlive this object.
  ElementComparison(const Buffer& buffer, const MemoryImage& failing, const MemoryImage& good,
                    std::optional<double> tolerance);

  values::Format format() const { return format_; }
  std::size_t width() const { return values::width_of(format_); }

  /// Compares the elements that the launch changed in either replay.
  std::optional<Mismatch> mismatch(const MemoryImage& a, const MemoryImage& b) const;

  /// Compares all elements as they were before the launch.
  std::optional<Mismatch> mismatch_before(const MemoryImage& a, const MemoryImage& b) const;

  /// Compares regardless of order, and gives the elements of `a` that `b` has no equal for. Output
  /// that is too large to sort is compared in order.
  std::optional<Mismatch> surplus(const MemoryImage& a, const MemoryImage& b) const;

  bool are_equal(const char* a, const char* b) const;

 private:
  bool are_close(values::Number a, values::Number b) const;

  const Buffer& buffer_;
  values::Format format_;
  double tolerance_;
  /// A sum that cancels to nearly zero keeps the rounding errors of its terms. So no number is held
  /// to a tighter bound than the median magnitude of the good build's output is.
  values::Number typical_size_ = 0;
};

/// Whether the launch left the same bytes in `range` wherever it changed any. This is quick.
bool have_same_output(const MemoryImage& a, const MemoryImage& b, ByteRange range);

}  // namespace gpuharness::replay::comparison
