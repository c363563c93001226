#pragma once

#include <cstddef>
#include <string>

namespace gpuharness::listeners {

/// Finds the pattern in the indices of an array's wrong elements, without storing them.
class IndexPattern {
 public:
  /// Indices must be added in rising order.
  void add(std::size_t index);

  std::size_t count() const { return count_; }
  std::size_t first() const { return first_; }

  /// Gives a phrase such as "they are the tail, from 768 on". `size` is that of the array, and at
  /// least two indices must have been added.
  std::string describe(std::size_t size) const;

 private:
  bool is_periodic(std::size_t size) const;

  std::size_t count_ = 0;
  std::size_t first_ = 0;
  std::size_t last_ = 0;

  // A run is a stretch of neighbouring indices.
  std::size_t runs_ = 0;
  std::size_t last_run_start_ = 0;
  std::size_t run_length_ = 0;  ///< That of the first run.
  std::size_t period_ = 0;      ///< From the start of the first run to that of the second.
  bool is_regular_ = true;      ///< Every run before the last is like the first in both.
};

}  // namespace gpuharness::listeners
