#pragma once

#include "common/os/text.hpp"
#include "tool/replay/comparison/element_comparison.hpp"
#include "tool/replay/comparison/launch_source.hpp"

namespace gpuharness::replay::comparison {

/// An element that a launch left different in the failing build, and the same in all replays of the
/// good one.
struct Difference {
  std::uint64_t launch = 0;   ///< It is numbered as in the failing build, and so is the allocation.
  std::uint64_t ordinal = 0;  ///< The allocation's.
  std::uint64_t offset = 0;
  std::size_t width = 0;
  bool was_changed = false;    ///< The launch changed the element in the failing build.
  bool is_reordering = false;  ///< The buffer holds the right values, in another order.
  bool place_varies = false;   ///< In another replay the value may be at another offset.
  std::string description;     ///< Names the element, and gives its value in each build.
  os::Strings details;
};

/// The launches at which something was passed over for one reason.
struct PassedOver {
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  std::uint64_t count = 0;

  void add(std::uint64_t launch);
};

/// Compares the output of the two builds, one launch at a time and in order.
class LaunchComparison {
 public:
  LaunchComparison(const Build& failing, const Build& good, std::optional<double> tolerance)
      : failing_(failing), good_(good), tolerance_(tolerance) {}

  /// `failing` and `good` are what the builds' first replays recorded for `pair`.
  std::optional<Difference> compare(LaunchPair pair, const LaunchImage& failing,
                                    const LaunchImage& good);

  /// Says what has been passed over so far.
  os::Strings remarks() const;

 private:
  /// One buffer of the launch in all replays. The first replay of each build comes first.
  struct Versions {
    Buffer buffer;
    std::vector<const MemoryImage*> failing;
    std::vector<const MemoryImage*> good;
  };

  std::optional<Difference> compare_buffer(Versions versions);
  void add_repeats(Versions& versions) const;
  std::optional<Difference> judge_in_order(const Versions& versions,
                                           const ElementComparison& elements, Mismatch mismatch);
  std::optional<Difference> judge_in_any_order(const Versions& versions,
                                               const ElementComparison& elements);
  void add_differing_input(Difference& difference) const;
  std::optional<std::string> difference_before(Versions versions) const;

  const Build& failing_;
  const Build& good_;
  std::optional<double> tolerance_;
  PassedOver varying_, rounded_, guessed_, cut_short_;

  // These describe the launch in progress.
  LaunchPair pair_;
  const LaunchImage* failing_launch_ = nullptr;
  const LaunchImage* good_launch_ = nullptr;
  std::map<const MemoryImage*, const MemoryImage*> counterparts_;
};

}  // namespace gpuharness::replay::comparison
