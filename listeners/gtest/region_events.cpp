#include "listeners/gtest/region_events.hpp"

namespace gpuharness::listeners {
namespace {

using detail::Event;
using detail::EventKind;

/// True for explicit waits, and for the calls that hide one: a blocking copy to or from the host,
/// and freeing memory.
bool blocks_the_host(std::string_view call, bool copies_with_host) {
  const auto contains = [&](const char* word) { return call.find(word) != std::string_view::npos; };
  if (contains("Async") || contains("Graph")) return false;
  return contains("Synchronize") || copies_with_host || call.starts_with("cudaFree") ||
         call.starts_with("cuMemFree");
}

/// A copy's name, such as "Memcpy HtoD", has an H for each end that is in host memory.
bool is_copy_with_host(const Event& event) {
  return event.kind == EventKind::copy &&
         std::string_view(event.name).find('H') != std::string_view::npos;
}

void add_allocations(const journal::Scope& scope, std::multimap<std::uint32_t, Event>& events) {
  for (const auto& change : scope.memory.changes()) {
    if (change.change != journal::MemoryChange::allocate) continue;
    const bool pinned = change.kind == journal::MemoryKind::pinned;
    events.emplace(
        change.correlation,
        Event{EventKind::allocation, pinned ? "pinned allocation" : "allocation", change.bytes});
  }
}

}  // namespace

void RegionEvents::add_device_work(const capture::RegionRecords& records, EventsByCall& events) {
  // A graph's work runs on streams of the driver's own, but counts for the stream of its launch.
  std::map<std::uint32_t, std::uint32_t> stream_of_launch;
  for (const auto& launch : records.scope.launches)
    stream_of_launch[launch.correlation] = launch.stream;

  std::map<journal::TextId, const char*> names;  // Demangling is slow, so it is done once a kernel.
  for (const auto& work : records.scope.work) {
    const bool is_kernel = work.kind == journal::WorkKind::kernel;
    const char*& name = names[work.name];
    if (name == nullptr)
      name = keep(is_kernel ? records.names.kernel(work.name) : records.names.text(work.name));
    Event event{is_kernel ? EventKind::launch : EventKind::fill, name, work.bytes, work.stream};
    if (work.kind == journal::WorkKind::copy) event.kind = EventKind::copy;
    const auto launch = stream_of_launch.find(work.correlation);
    if (launch != stream_of_launch.end()) event.stream = launch->second;
    events.emplace(work.correlation, event);
  }
}

void RegionEvents::add_waits(const capture::RegionRecords& records, EventsByCall& events) {
  for (const auto& call : records.scope.calls) {
    const auto effect = events.find(call.correlation);
    const std::string& name = records.names.text(call.name);
    if (blocks_the_host(name, effect != events.end() && is_copy_with_host(effect->second)))
      events.emplace(call.correlation, Event{EventKind::sync, keep(name)});
  }
}

RegionEvents::RegionEvents(const capture::RegionRecords& records)
    : peak_bytes_(records.scope.memory.peak_device_bytes()) {
  EventsByCall events;
  add_device_work(records, events);
  add_allocations(records.scope, events);
  add_waits(records, events);
  const auto& stacks = records.scope.stacks;
  for (auto [correlation, event] : events) {
    const auto stack = stacks.find(correlation);
    event.stack = stack != stacks.end() ? keep(records.names.text(stack->second)) : "";
    events_.push_back(event);
  }
}

}  // namespace gpuharness::listeners
