// The functions of <gpuharness/detail/region.hpp>, which capture() and the matchers call.
#include "common/os/stack.hpp"
#include "listeners/gtest/region_events.hpp"
#include "listeners/session/startup.hpp"

namespace gpuharness::detail {

Region* open_region() noexcept {
  auto* region = new Region;  // NOLINT(bugprone-unhandled-exception-at-new)
  try {
    listeners::Session* session = listeners::current_session();
    if (session == nullptr)
      throw std::runtime_error("this is a forked child, or the program is not attached");
    session->make_room_for_cupti();
    region->open.emplace(session->capture(), session->process().contexts, session->settings());
  } catch (const std::exception& error) {
    region->problem = error.what();
  }
  return region;
}

Events close_region(Region* region) noexcept {
  try {
    if (region->open) region->events.emplace(region->open->close());
  } catch (const std::exception& error) {
    region->problem = error.what();
  }
  region->open.reset();
  return region->events ? region->events->view() : Events{region->problem.c_str()};
}

void free_region(Region* region) noexcept { delete region; }

const char* place_of(const char* stack) noexcept {
  constexpr const char* unknown = "an unknown place";
  // Finding a line means running addr2line, so each stack is looked up once.
  thread_local std::map<std::string, std::string> places;
  try {
    const auto [entry, is_new] = places.try_emplace(stack, unknown);
    const os::Stack frames = is_new ? os::with_source_lines(os::parse_stack(stack)) : os::Stack{};
    if (const os::Frame* caller = os::caller_in(frames)) {
      entry->second = caller->line != 0 ? caller->file + ":" + std::to_string(caller->line)
                                        : caller->describe() + " (compile with -g for the line)";
    }
    return entry->second.c_str();
  } catch (const std::exception&) {
    return unknown;
  }
}

bool number_of_stream(void* stream, unsigned* number) noexcept {
  listeners::Session* session = listeners::current_session();
  const auto found = session != nullptr ? session->capture().stream_number(stream) : std::nullopt;
  *number = found.value_or(0);
  return found.has_value();
}

}  // namespace gpuharness::detail
