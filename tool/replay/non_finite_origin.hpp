#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/journal/scope.hpp"
#include "tool/results/result.hpp"

/// Chooses, among the NaNs and infinities that a replay saw being written, the one to name.
namespace gpuharness::replay {

using Snapshots = std::vector<journal::MemorySnapshot>;

/// What is known about the value that the failed assertion rejected.
struct RejectedValue {
  bool shows_nan = false;
  bool shows_infinity = false;
  std::uint64_t launches_before = UINT64_MAX;
  /// The launch that wrote it, if it has been traced. It is 0 if no launch did.
  std::optional<std::uint64_t> writer;
  std::optional<std::uint64_t> element;  ///< Its index in its allocation, if it has been traced.
};

/// Goes by the result's traced value if it has one, and otherwise by the words of its failures.
RejectedValue rejected_value(const results::Result& result);

struct NonFiniteOrigin {
  std::uint64_t launch = 0;  ///< It is 0 if no launch is to be named.
  std::string text;          ///< Such as "wrote a NaN to element 7 of ...".
  std::optional<std::uint64_t> element;
  std::string remark;  ///< Says why none is named, or which earlier launch is in doubt.
  std::string doubt;   ///< Says why the NaN may be unrelated. It is empty if a link was seen.
};

/// The first NaN is always named. Programs write infinities on purpose, and any bits in memory of
/// an unknown type, so those are named only if the assertion shows such a value.
NonFiniteOrigin find_non_finite_origin(const Snapshots& snapshots, const journal::Names& names,
                                       const RejectedValue& rejected);

}  // namespace gpuharness::replay
