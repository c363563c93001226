#include "harness/capture/activity.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <cstring>

#include "common/os/clock.hpp"
#include "harness/capture/activity_records.hpp"
#include "harness/intercept/driver.hpp"

namespace gpuharness::capture {
namespace {

constexpr std::size_t host_buffer_bytes = 1 << 20;
constexpr std::size_t most_lent_bytes = 256 << 20;
constexpr std::size_t most_spare_buffers = 8;

// CUPTI 13 holds a buffer for each thread that uses CUDA. Once half of the allowance is lent, the
// rest goes out in buffers of this size, which serve 4,096 more threads.
constexpr std::size_t small_buffer_bytes = 32 << 10;

// A forced flush takes about 50 µs with buffers of this size and over 270 µs with CUPTI's default.
constexpr std::size_t device_buffer_bytes = 256 << 10;
constexpr std::size_t most_device_buffers = 1000;

/// CUPTI's buffer callbacks take no pointer of ours, and a process has only one pair of them.
ActivityCollector* enabled_collector = nullptr;

}  // namespace

/// Gives nothing when too much is lent. CUPTI then drops records and counts them, which bounds the
/// memory that a flood of launches can take.
std::span<std::uint8_t> ActivityCollector::lend_buffer() {
  const std::lock_guard lock(buffers_mutex_);
  std::uint8_t* buffer = nullptr;
  std::size_t bytes = host_buffer_bytes;
  if (!spare_buffers_.empty()) {
    buffer = spare_buffers_.back();
    spare_buffers_.pop_back();
  } else if (lent_bytes_ < most_lent_bytes) {
    if (lent_bytes_ >= most_lent_bytes / 2) bytes = small_buffer_bytes;
    buffer = static_cast<std::uint8_t*>(std::calloc(1, bytes));
  }
  if (buffer == nullptr) return {};
  lent_bytes_ += bytes;
  return {buffer, bytes};
}

/// CUPTI asks for a buffer in the middle of a launch, and clearing it there would cost the test a
/// page fault for every page. So a used buffer is cleared here, on CUPTI's thread, and lent again.
void ActivityCollector::take_back(std::span<std::uint8_t> buffer, std::size_t used) {
  if (buffer.data() == nullptr) return;
  CUpti_Activity* record = nullptr;
  while (cupti_.next_record(buffer.data(), used, &record) == CUPTI_SUCCESS)
    deliver_activity_record(*record, attribution_, sink_, cupti_.api_version);

  constexpr std::size_t margin = 4096;  // CUPTI may write an end mark after the last record.
  std::memset(buffer.data(), 0, std::min(used + margin, buffer.size()));
  const std::lock_guard lock(buffers_mutex_);
  lent_bytes_ -= buffer.size();
  if (buffer.size() == host_buffer_bytes && spare_buffers_.size() < most_spare_buffers)
    return spare_buffers_.push_back(buffer.data());
  std::free(buffer.data());
}

/// The attributes only make CUPTI faster, so a version that refuses one is no cause for alarm.
void ActivityCollector::set_attribute(CUpti_ActivityAttribute attribute, auto value) {
  std::size_t size = sizeof value;
  cupti_.set_attribute(attribute, &size, &value);
}

void ActivityCollector::enable() {
  if (enabled_.exchange(true)) return;
  enabled_collector = this;
  cupti_.check(cupti_.register_clock(os::now_ns), "cuptiActivityRegisterTimestampCallback");
  set_attribute(CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_SIZE, device_buffer_bytes);
  set_attribute(CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_POOL_LIMIT, most_device_buffers);
  set_attribute(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, std::uint8_t{1});

  const auto on_request = [](std::uint8_t** buffer, std::size_t* size, std::size_t* max_records) {
    const auto lent = enabled_collector->lend_buffer();
    *buffer = lent.data();
    *size = lent.size();
    *max_records = 0;
  };
  const auto on_complete = [](CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t size,
                              std::size_t used) {
    enabled_collector->take_back({buffer, size}, used);
  };
  cupti_.check(cupti_.register_buffers(on_request, on_complete), "cuptiActivityRegisterCallbacks");
  for (const auto kind : recorded_activity_kinds) {
    if (kind != CUPTI_ACTIVITY_KIND_MEMCPY2 || with_peer_copies_)
      cupti_.check(cupti_.enable_activity(kind), "cuptiActivityEnable");
  }
}

void ActivityCollector::disable_kind(CUpti_ActivityKind kind) const {
  using Disable = decltype(&cuptiActivityDisable);
  reinterpret_cast<Disable>(dlsym(cupti_.library, "cuptiActivityDisable"))(kind);
}

void ActivityCollector::disable() {
  if (!enabled_.exchange(false)) return;
  for (const auto kind : recorded_activity_kinds) disable_kind(kind);
  cupti_.flush(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  set_attribute(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, std::uint8_t{0});
  // A clock cannot be taken back, so CUPTI is given the one that it uses by default.
  cupti_.register_clock([]() -> std::uint64_t {
    return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  });
}

bool ActivityCollector::stop_peer_copies() {
  if (!with_peer_copies_.exchange(false) || !enabled_) return false;
  disable_kind(CUPTI_ACTIVITY_KIND_MEMCPY2);
  return true;
}

void ActivityCollector::flush() {
  if (!enabled_) return;
  const intercept::InternalCalls internal;
  cupti_.flush(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  std::size_t dropped = 0;
  cupti_.dropped_records(nullptr, 0, &dropped);
  if (dropped == 0) return;
  sink_.append(
      journal::Notice{sink_.intern("CUPTI ran out of buffers"), dropped, journal::NoticeKind::gap});
}

}  // namespace gpuharness::capture
