#pragma once

#include <optional>

#include "tool/replay/comparison/memory_image.hpp"

namespace gpuharness::replay::comparison {

/// The launches of one execution of the case, to be read in order.
class LaunchSource {
 public:
  virtual ~LaunchSource() = default;

  /// Gives null if the launch was not recorded. `number` must not be lower than in the last call,
  /// and the result is valid until the next.
  virtual const LaunchImage* launch(std::uint64_t number) = 0;
};

/// The case in one of the two programs.
struct Build {
  /// The demangled name of each launch's kernel. Launch 1 has the index 0.
  std::vector<const std::string*> kernels;
  LaunchSource* replay = nullptr;
  /// Further replays, which show what varies within one build. They are read only at a difference.
  std::vector<LaunchSource*> repeats;

  const std::string& kernel(std::uint64_t launch) const { return *kernels.at(launch - 1); }
};

/// The numbers that one launch has in the two builds.
struct LaunchPair {
  std::uint64_t failing = 1;
  std::uint64_t good = 1;
};

/// The first pair at or after `from` in which both builds launch the same kernel, skipping as few
/// launches as can be. Template arguments and parameters may differ. Gives nothing if there is none
/// nearby.
std::optional<LaunchPair> next_pair(const Build& failing, const Build& good, LaunchPair from);

}  // namespace gpuharness::replay::comparison
