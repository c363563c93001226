#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

namespace gpuharness::intercept {

/// Numbers the launches of each scope from 1. A trace gets its numbers through CUPTI and a replay
/// through the interceptor chain, and `gpuharness debug --launch N` relies on the two agreeing. So
/// both count here, and a launch that both see is counted once.
///
/// A graph launch counts as one. A launch that is being captured into a graph does not count.
class LaunchNumbering {
 public:
  /// Numbers a launch that is passing through the chain, and keeps the number at hand for CUPTI's
  /// callback, which comes later on the same thread.
  class InProgress {
   public:
    explicit InProgress(LaunchNumbering& numbering) : number_(++numbering.count_) {
      unclaimed_ = number_;
    }
    InProgress(const InProgress&) = delete;
    InProgress& operator=(const InProgress&) = delete;
    ~InProgress() { unclaimed_ = 0; }

    std::uint64_t number() const { return number_; }

   private:
    std::uint64_t number_;
  };

  /// For CUPTI's callback: the number that the chain has given to this launch, or else a new one.
  std::uint64_t claim() { return unclaimed_ != 0 ? std::exchange(unclaimed_, 0) : ++count_; }

  std::uint64_t count() const { return count_; }
  void restart() { count_ = 0; }

 private:
  static inline thread_local std::uint64_t unclaimed_ = 0;
  /// Every launching thread writes this, so it shares its cache line with nothing else.
  alignas(64) std::atomic<std::uint64_t> count_{0};
};

}  // namespace gpuharness::intercept
