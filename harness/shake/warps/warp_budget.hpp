#pragma once

#include <map>
#include <optional>

#include "harness/instrument/warp_hooks.hpp"

namespace gpuharness::shake {

using instrument::WarpLevel;

/// Decides which launches of a case are shaken, with which schedule, and when a module is patched.
/// A patched kernel runs 20 to 200 times as long whether it is delayed or not, so a module is
/// patched for the first launches of each kernel and shape, and unpatched for the rest. It depends
/// on the launches alone, and not on time, so that a seed repeats.
class WarpBudget {
 public:
  /// A launch with more threads than this is *large*.
  static constexpr std::uint64_t most_small_threads = 1 << 16;
  static constexpr unsigned launches_of_small_shape = instrument::warp_schedules;
  static constexpr unsigned launches_of_large_shape = 1;
  static constexpr unsigned launches_of_kernel = 16;
  /// Small launches are cheaper to run patched than to change the module for, up to this many.
  static constexpr unsigned tolerated_launches = 8;
  static constexpr unsigned patches_of_module = 8;

  struct Launch {
    const void* kernel = nullptr;
    const void* module = nullptr;
    journal::Dim3 grid{};
    journal::Dim3 block{};
    std::uint64_t cubin_bytes = 0;
    WarpLevel level = WarpLevel::none;  ///< The module's, at present.
    bool is_vendors = false;            ///< NVIDIA's own kernels are never shaken.
  };

  struct Decision {
    std::optional<unsigned> schedule;   ///< There is none if the launch is past the budget.
    WarpLevel level = WarpLevel::none;  ///< The module should have this one for the launch.
    bool is_large = false;
  };

  /// Starts a new case. Consecutive values of `first_schedule` give every launch each schedule.
  void reset(std::uint64_t first_schedule);
  Decision decide(const Launch& launch);

 private:
  struct ModuleUse {
    unsigned patches = 0;
    unsigned tolerated = 0;
  };

  std::uint64_t first_schedule_ = 0;
  std::map<std::tuple<const void*, journal::Dim3, journal::Dim3>, unsigned> shaken_of_shape_;
  std::map<const void*, unsigned> shaken_of_kernel_;
  std::map<const void*, ModuleUse> modules_;
};

}  // namespace gpuharness::shake
