// What <gpuharness/matchers.hpp> calls. Like runtime.hpp, it is not for users.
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
  const char* stack;
};

struct Events {
  const char* problem;  ///< If not null, there are no events, and this is why.
  const Event* events;
  std::size_t count;
  std::size_t peak_bytes;
};

struct Region;

/// Every region must be freed. Its events live until then.
Region* open_region() noexcept;
Events close_region(Region* region) noexcept;
void free_region(Region* region) noexcept;

/// Where an event's call was made. Valid until the thread's next call.
const char* place_of(const char* stack) noexcept;

/// The number that events give for a live stream; false if it is none.
bool number_of_stream(void* stream, unsigned* number) noexcept;

}  // namespace detail
}  // namespace gpuharness
#pragma GCC visibility pop
