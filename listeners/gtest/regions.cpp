// The functions of detail/region.hpp.
#include <gpuharness/detail/region.hpp>

#include "harness/capture/capture.hpp"
#include "harness/capture/region.hpp"
#include "listeners/session.hpp"

namespace gpuharness::detail {

struct Region {
  std::optional<capture::OpenRegion> open;
  std::string problem;
  std::vector<Event> events;
  std::map<journal::TextId, std::string> kernels;
};

namespace {

/// Everything but the waits, by the call that caused it.
std::multimap<std::uint32_t, Event> effects_of(const capture::sink::Region& recorded,
                                               Region& region) {
  const auto& [after_call, scope, names] = recorded;
  std::map<std::uint32_t, std::uint32_t>
      stream_of_launch;  // A graph's kernels run on the driver's own.
  for (const auto& launch : scope.launches) stream_of_launch[launch.correlation] = launch.stream;
  std::multimap<std::uint32_t, Event> effects;
  for (const auto& work : scope.work) {
    Event event{work.kind == journal::WorkKind::copy ? EventKind::copy : EventKind::fill,
                names.text(work.name).c_str(), work.bytes, work.stream};
    if (work.kind == journal::WorkKind::kernel) {
      if (!region.kernels.contains(work.name)) region.kernels[work.name] = names.kernel(work.name);
      event.kind = EventKind::launch;
      event.name = region.kernels[work.name].c_str();
    }
    if (stream_of_launch.contains(work.correlation))
      event.stream = stream_of_launch[work.correlation];
    effects.emplace(work.correlation, event);
  }
  for (const auto& change : scope.memory.changes()) {
    if (change.change != journal::MemoryChange::allocate) continue;
    const bool pinned = change.kind == journal::MemoryKind::pinned;
    effects.emplace(
        change.correlation,
        Event{EventKind::allocation, pinned ? "pinned allocation" : "allocation", change.bytes});
  }
  return effects;
}

/// Explicit waits, and the calls that hide one: a blocking copy to or from the host, and cudaFree.
bool blocks_the_host(std::string_view call, bool copies_with_host) {
  if (call.find("Async") != std::string_view::npos || call.find("Graph") != std::string_view::npos)
    return false;
  return call.find("Synchronize") != std::string_view::npos || copies_with_host ||
         call.starts_with("cudaFree") || call.starts_with("cuMemFree");
}

void list_events(const capture::sink::Region& recorded, Region& region) {
  auto events = effects_of(recorded, region);
  for (const auto& call : recorded.scope.calls) {
    const auto effect = events.find(call.correlation);
    const bool with_host =
        effect != events.end() && effect->second.kind == EventKind::copy &&
        std::string_view(effect->second.name).find('H') != std::string_view::npos;
    const std::string& name = recorded.names.text(call.name);
    if (blocks_the_host(name, with_host))
      events.emplace(call.correlation, Event{EventKind::sync, name.c_str()});
  }
  for (auto [correlation, event] : events) {
    const auto stack = recorded.scope.stacks.find(correlation);
    event.stack =
        recorded.names.text(stack != recorded.scope.stacks.end() ? stack->second : 0).c_str();
    region.events.push_back(event);
  }
}

}  // namespace

Region* open_region() noexcept {
  auto* region = new Region;  // NOLINT(bugprone-unhandled-exception-at-new)
  try {
    const auto* session = listeners::Session::current();
    if (session == nullptr)
      throw std::runtime_error("this is a forked child, or the program is not attached");
    region->open.emplace(session->settings());
  } catch (const std::exception& error) {
    region->problem = error.what();
  }
  return region;
}

Events close_region(Region* region) noexcept {
  try {
    if (!region->open) return {region->problem.c_str()};
    const auto& recorded = region->open->close();
    list_events(recorded, *region);
    return {nullptr, region->events.data(), region->events.size(),
            recorded.scope.memory.peak_device_bytes()};
  } catch (const std::exception& error) {
    return {region->problem.assign(error.what()).c_str()};
  }
}

void free_region(Region* region) noexcept { delete region; }

const char* place_of(const char* stack) noexcept {
  thread_local std::map<std::string, std::string> known;
  try {
    const auto [entry, is_new] = known.try_emplace(stack, "an unknown place");
    const os::Stack frames = is_new ? os::with_source_lines(os::parse_stack(stack)) : os::Stack{};
    if (const os::Frame* caller = os::caller_in(frames)) {
      entry->second = caller->line != 0 ? caller->file + ":" + std::to_string(caller->line)
                                        : caller->describe() + " (compile with -g for the line)";
    }
    return entry->second.c_str();
  } catch (const std::exception&) {
    return "an unknown place";
  }
}

bool number_of_stream(void* stream, unsigned* number) noexcept {
  const auto found = capture::stream_number(stream);
  *number = found.value_or(0);
  return found.has_value();
}

}  // namespace gpuharness::detail
