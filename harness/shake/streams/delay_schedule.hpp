#pragma once

#include <cuda.h>

#include <cstdint>
#include <mutex>
#include <random>

namespace gpuharness::shake {

/// Decides which stream to hold back, and for how long, in order to expose a missing wait.
///
/// Delaying each stream at random would put a consumer before its producer only half of the time.
/// So exactly one stream lags, which is the first that is given work, and the others run ahead of
/// it. When the program has switched streams again, another may become the lagging one, which tests
/// the dependencies further down a pipeline.
class DelaySchedule {
 public:
  static constexpr std::uint64_t shortest_delay_ns = 4'000'000;  ///< The longest is twice that.
  /// The first so many occasions of a case all get a delay. Later ones do so ever more rarely, so
  /// that a long case does not take much longer.
  static constexpr std::uint64_t certain_delays = 32;

  /// So many delays of a case do not count as occasions, if they have ended early and cost nothing.
  static constexpr std::uint64_t free_delays = 1000;

  /// Starts a new case.
  void reseed(std::uint64_t seed);

  /// Call this before each piece of work. Returns the time until which `stream` is to be held back
  /// first, on the clock of `now_ns`, or 0 if the work may go ahead.
  std::uint64_t hold_until(CUstream stream, bool is_memset, std::uint64_t now_ns);

  /// The lagging stream has been let go before its time.
  void note_early_end();

 private:
  struct State {
    CUstream lagging = nullptr;
    CUstream previous = nullptr;   ///< The stream that was given work last.
    std::uint64_t lags_until = 0;  ///< When the lagging stream goes on.
    std::uint64_t occasions = 0;   ///< How often a delay was considered in this case.
    std::uint64_t early_ends = 0;
    int switches = 0;  ///< Changes of stream since the first stream began to lag.
    bool holds_only_memsets = false;
  };

  bool takes_over(CUstream stream, bool is_memset, bool switched, std::uint64_t draw);

  std::mutex mutex_;
  std::mt19937_64 random_;
  State state_;
};

}  // namespace gpuharness::shake
