#include "harness/capture/sink.hpp"

#include <pthread.h>

#include <atomic>
#include <mutex>

namespace gpuharness::capture::sink {
namespace {

constexpr std::uint64_t most_region_events = 1'000'000;

std::atomic<bool> to_journal{false};
std::atomic<bool> any_region{false};
std::mutex regions_mutex;
auto* const regions = new std::vector<Region*>;
thread_local journal::Call unjournaled_call;

void give_to_regions(journal::Tag tag, std::uint32_t correlation, std::string_view bytes) {
  const std::lock_guard lock(regions_mutex);
  const journal::RawRecord record{tag, 0, 0, bytes};
  for (Region* region : *regions) {
    const bool own =
        correlation == 0 || static_cast<std::int32_t>(correlation - region->after_call) > 0;
    if (!region->names.add(record) && own) region->scope.add(record, {most_region_events});
  }
}

}  // namespace

void use_journal() { to_journal = true; }

void add(Region& region) {
  static const int registered [[maybe_unused]] =
      pthread_atfork(nullptr, nullptr, [] { any_region = false; });
  const std::lock_guard lock(regions_mutex);
  regions->push_back(&region);
  any_region = true;
}

void remove(Region& region) {
  const std::lock_guard lock(regions_mutex);
  std::erase(*regions, &region);
  any_region = !regions->empty();
}

bool has_regions() { return any_region.load(std::memory_order_relaxed); }
bool wanted() { return (to_journal && journal::is_open()) || has_regions(); }

journal::TextId intern(std::string_view text) {
  const journal::TextId id = to_journal ? journal::intern(text) : journal::id_of(text);
  if (has_regions() && id != 0) {
    const std::lock_guard lock(regions_mutex);
    for (Region* region : *regions) region->names.texts.try_emplace(id, text);
  }
  return id;
}

std::uint64_t next_launch_number() {
  static std::atomic<std::uint64_t> unjournaled{0};
  return to_journal ? journal::next_launch_number() : ++unjournaled;
}

void enter_call(const journal::Call& call) {
  if (to_journal) return journal::enter_call(call);
  unjournaled_call = call;
}

void leave_call(std::uint64_t end, std::uint16_t result) {
  if (has_regions()) {
    journal::Call call = to_journal ? journal::current_call() : unjournaled_call;
    call.end = end;
    call.result = result;
    give_to_regions(journal::Call::tag, call.correlation,
                    {reinterpret_cast<const char*>(&call), sizeof call});
  }
  if (to_journal) journal::leave_call(end, result);
}

void append_bytes(journal::Tag tag, journal::ScopeId in, std::uint32_t correlation,
                  std::string_view record) {
  if (to_journal) journal::append_bytes(tag, in, record.data(), record.size());
  if (has_regions()) give_to_regions(tag, correlation, record);
}

}  // namespace gpuharness::capture::sink
