#include "harness/capture/sink.hpp"

#include "harness/capture/attribution.hpp"

namespace gpuharness::capture {
namespace {

constexpr std::uint64_t most_region_events = 1'000'000;

/// The call that this thread is in, when there is no journal to keep it.
thread_local journal::Call call_outside_journal;

}  // namespace

void Sink::add_region(RegionRecords& region) {
  const std::lock_guard lock(mutex_);
  regions_.push_back(&region);
  has_regions_ = true;
}

void Sink::remove_region(RegionRecords& region) {
  const std::lock_guard lock(mutex_);
  std::erase(regions_, &region);
  has_regions_ = !regions_.empty();
}

void Sink::give_to_regions(const journal::RawRecord& record, std::uint32_t correlation) {
  const std::lock_guard lock(mutex_);
  for (RegionRecords* region : regions_) {
    if (region->names.add(record)) continue;
    if (correlation == 0 || is_later_call(correlation, region->after_call))
      region->scope.add(record, {most_region_events});
  }
}

journal::TextId Sink::intern(std::string_view text) {
  const journal::TextId id = to_journal_ ? journal_.intern(text) : journal::id_of(text);
  if (has_regions() && id != 0) {
    const std::lock_guard lock(mutex_);
    for (RegionRecords* region : regions_) region->names.texts.try_emplace(id, text);
  }
  return id;
}

void Sink::enter_call(const journal::Call& call) {
  if (to_journal_) return journal_.enter_call(call);
  call_outside_journal = call;
}

void Sink::leave_call(std::uint64_t end, std::uint16_t result) {
  if (has_regions()) {
    journal::Call call = to_journal_ ? journal_.current_call() : call_outside_journal;
    call.end = end;
    call.result = result;
    give_to_regions(call);
  }
  if (to_journal_) journal_.leave_call(end, result);
}

}  // namespace gpuharness::capture
