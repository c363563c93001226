#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "harness/capture/attribution.hpp"
#include "harness/capture/cupti_library.hpp"
#include "harness/capture/sink.hpp"

namespace gpuharness::capture {

/// Collects CUPTI's activity records, which tell what the device did: kernels, copies, memsets and
/// allocations. CUPTI delivers them in buffers, long after the calls that caused them.
class ActivityCollector {
 public:
  ActivityCollector(const Cupti& cupti, Sink& sink, const Attribution& attribution)
      : cupti_(cupti), sink_(sink), attribution_(attribution) {}

  /// A second call does nothing. The collector must then live to the end of the process.
  /// Throws std::runtime_error.
  void enable();

  /// Leaves CUPTI as another client expects to find it, after delivering the last records.
  void disable();

  /// Stops the records of copies between contexts for good. Returns whether they were being made.
  bool stop_peer_copies();

  /// Has CUPTI deliver every record now. Work that has not finished comes without times, and is
  /// never reported again.
  void flush();

 private:
  std::span<std::uint8_t> lend_buffer();
  void disable_kind(CUpti_ActivityKind kind) const;
  void set_attribute(CUpti_ActivityAttribute attribute, auto value);
  void take_back(std::span<std::uint8_t> buffer, std::size_t used);

  const Cupti& cupti_;
  Sink& sink_;
  const Attribution& attribution_;
  std::atomic<bool> enabled_{false};
  std::atomic<bool> with_peer_copies_{true};

  std::mutex buffers_mutex_;
  std::vector<std::uint8_t*> spare_buffers_;
  std::size_t lent_bytes_ = 0;
};

}  // namespace gpuharness::capture
