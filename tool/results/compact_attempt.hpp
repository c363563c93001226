#pragma once

#include "tool/results/store.hpp"

namespace gpuharness::results {

/// An attempt in a small part of its usual memory, as compact_bytes.hpp describes. result() and
/// expand() make a copy, which takes some microseconds, so call them once for each attempt.
class CompactAttempt {
 public:
  CompactAttempt() = default;
  explicit CompactAttempt(const Attempt& attempt);

  Result result() const;
  Attempt expand() const;

  /// Whether it was made from an attempt, and has not been moved from.
  explicit operator bool() const { return !bytes_.empty(); }

  // These need no copy.
  std::uint64_t started_unix_ms() const { return started_unix_ms_; }
  journal::Status status() const { return status_; }
  bool went_wrong() const { return went_wrong_; }
  bool is_setup() const { return is_setup_; }
  bool is_benchmark() const { return is_benchmark_; }
  bool has_ctest_verdict() const { return has_ctest_verdict_; }

 private:
  std::string bytes_;
  std::uint64_t started_unix_ms_ = 0;
  journal::Status status_ = journal::Status::passed;
  bool went_wrong_ = false;
  bool is_setup_ = false;
  bool is_benchmark_ = false;
  bool has_ctest_verdict_ = false;
};

}  // namespace gpuharness::results
