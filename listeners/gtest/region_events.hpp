#pragma once

#include <gpuharness/detail/region.hpp>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "harness/capture/region.hpp"

namespace gpuharness::listeners {

/// Turns the records of a region into the events that the gMock matchers count, in the order of the
/// calls that caused them. It owns the texts to which the events point.
class RegionEvents {
 public:
  explicit RegionEvents(const capture::RegionRecords& records);
  RegionEvents(const RegionEvents&) = delete;
  RegionEvents& operator=(const RegionEvents&) = delete;

  detail::Events view() const { return {nullptr, events_.data(), events_.size(), peak_bytes_}; }

 private:
  using EventsByCall = std::multimap<std::uint32_t, detail::Event>;

  const char* keep(const std::string& text) { return texts_.insert(text).first->c_str(); }
  void add_device_work(const capture::RegionRecords& records, EventsByCall& events);
  void add_waits(const capture::RegionRecords& records, EventsByCall& events);

  std::set<std::string> texts_;
  std::vector<detail::Event> events_;
  std::size_t peak_bytes_;
};

}  // namespace gpuharness::listeners

/// The public headers know this only as an opaque pointer.
struct gpuharness::detail::Region {
  std::optional<capture::OpenRegion> open;
  std::optional<listeners::RegionEvents> events;  ///< Set once the region has been closed.
  std::string problem;                            ///< Why there are no events, if there are none.
};
