#pragma once

#include <deque>
#include <map>

#include "common/protocol/non_finite_write.hpp"
#include "debughooks/snapshots/watch_plan.hpp"

namespace gpuharness::debughooks {

/// One launch, with the images of its memory.
struct WatchedLaunch {
  std::uint64_t number;
  const WatchPlan& plan;
  const Blocks& blocks;
  MemoryImages& images;
};

/// Searches what the launches of a replay have changed for NaNs and infinities. It remembers where
/// they were written, to tell whether a later launch was given one.
class NonFiniteSearch {
 public:
  explicit NonFiniteSearch(ElementLayouts& layouts) : layouts_(layouts) {}

  /// Gives at most one write of each kind. After the first NaN it gives no later one, but says
  /// which launches that NaN may have reached.
  protocol::NonFiniteWrites search(const WatchedLaunch& launch,
                                   const std::vector<std::size_t>& changed_ranges);

 private:
  using Write = protocol::NonFiniteWrite;

  /// A number in one of the launch's ranges.
  struct Spot {
    std::size_t range;
    std::uint64_t offset;
  };

  struct WrittenInfinities {
    std::uint64_t last_address;
    std::uint64_t allocation;  ///< Its ordinal tells it from a later one at the same address.
    std::uint64_t launch;
  };

  struct WrittenNan {
    std::uint64_t address;
    std::uint64_t allocation;
    std::uint64_t launch;
  };

  const ElementLayout& layout_of(const WatchedLaunch& launch, std::size_t range);
  std::optional<FoundSpan> find(const WatchedLaunch& launch, std::size_t range, Write::Kind kind);
  Write describe(const WatchedLaunch& launch, Spot spot, Write::Kind kind);
  Write::Input input_given(const WatchedLaunch& launch, std::uint64_t index, Write::Kind kind,
                           bool at_any_index);
  std::optional<Write::Input> input_at(const WatchedLaunch& launch, Spot element, Write::Kind kind);
  std::optional<Spot> element_holding(const WatchedLaunch& launch, const WrittenNan& nan);
  bool keeps_nan(const WatchedLaunch& launch, const WrittenNan& nan);
  void remember_nans(const WatchedLaunch& launch, const std::vector<std::size_t>& changed_ranges);
  std::optional<Spot> find_before(const WatchedLaunch& launch, Spot element, Write::Kind kind);
  std::optional<Write> earlier_nan_given(const WatchedLaunch& launch);
  void remember_nan_bits(const WatchedLaunch& launch, Spot spot);
  void remember_infinities(const WatchedLaunch& launch, std::size_t range, FoundSpan span);

  ElementLayouts& layouts_;
  std::map<std::uint64_t, WrittenInfinities> infinities_;  ///< By their first addresses.
  std::vector<WrittenNan> nan_bits_;  ///< The first few, in the order of their launches.
  std::deque<WrittenNan> nans_;  ///< The first NaN and those that came of it, the newest first.
};

}  // namespace gpuharness::debughooks
