// The library's side of capture() and the matchers. Users do not call it, but it is compiled into
// their programs, so within one soname nothing here may change.
#pragma once

#include <cstddef>

#pragma GCC visibility push(default)
namespace gpuharness {
namespace detail {

enum class EventKind { launch, sync, copy, fill, allocation };

struct Event {
  EventKind kind;
  const char* name;
  std::size_t bytes;
  unsigned stream;
  const char* stack;  ///< The host stack of the call that caused the event, for place_of().
};

struct Events {
  const char* problem;  ///< If not null, there are no events, and this is why.
  const Event* events;
  std::size_t count;
  std::size_t peak_bytes;
};

struct Region;

/// Every region must be freed, and its events are valid until then.
Region* open_region() noexcept;
Events close_region(Region* region) noexcept;
void free_region(Region* region) noexcept;

/// Gives the source line at which an event's call was made. The text is valid until this thread's
/// next call.
const char* place_of(const char* stack) noexcept;

/// Stores the number by which events refer to `stream`. Returns false if that is not a live stream.
bool number_of_stream(void* stream, unsigned* number) noexcept;

}  // namespace detail
}  // namespace gpuharness
#pragma GCC visibility pop
