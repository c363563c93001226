#pragma once

#include <gtest/gtest.h>

#include <gpuharness/detail/region.hpp>
#include <memory>
#include <ostream>
#include <utility>

namespace gpuharness {
inline namespace v1 {

/// What the GPU was asked to do in a region, for the matchers of <gpuharness/matchers.hpp>.
/// Copies share the record.
class Captured {
 public:
  explicit Captured(std::shared_ptr<detail::Region> region)
      : region_(std::move(region)), events_(detail::close_region(region_.get())) {}

  /// Says why nothing could be captured, or gives null if everything was.
  const char* problem() const { return events_.problem; }

  const detail::Event* begin() const { return events_.events; }
  const detail::Event* end() const { return events_.events + events_.count; }
  std::size_t peak_bytes() const { return events_.peak_bytes; }

  friend std::ostream& operator<<(std::ostream& out, const Captured& captured) {
    if (captured.problem() != nullptr) return out << "no capture";
    return out << "a region with " << captured.events_.count << " GPU operations";
  }
  friend void PrintTo(const Captured& captured, std::ostream* out) { *out << captured; }

 private:
  std::shared_ptr<detail::Region> region_;
  detail::Events events_;
};

/// Runs `body` and records what all threads do with CUDA meanwhile, and then waits for the device.
/// It works with profiling off, by starting CUPTI. If it cannot record everything, it fails the
/// case with the reason; `body` runs in any event.
template <class Body>
Captured capture(Body&& body) {
  const std::shared_ptr<detail::Region> region(detail::open_region(), detail::free_region);
  std::forward<Body>(body)();
  Captured captured(region);
  if (captured.problem() != nullptr)
    ADD_FAILURE() << "gpuharness::capture is impossible: " << captured.problem();
  return captured;
}

}  // namespace v1
}  // namespace gpuharness
