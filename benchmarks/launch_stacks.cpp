// Measures what it costs to give a launch its host stack. It needs no GPU. docs/performance.md has
// the results.
#include "common/journal/launch_stacks.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdio>

#include "common/os/clock.hpp"

namespace {

using namespace gpuharness;

/// Gives the nanoseconds of one call, in the fastest of many windows.
double fastest_call(int calls_in_window, const auto& call) {
  double fastest = 1e18;
  for (int window = 0; window < 200; ++window) {
    const std::uint64_t start = os::now_ns();
    for (int i = 0; i < calls_in_window; ++i) call();
    fastest = std::min(fastest, static_cast<double>(os::now_ns() - start) / calls_in_window);
  }
  return fastest;
}

[[gnu::noinline]] void measure_below(int more_calls, journal::Writer& writer,
                                     journal::LaunchStacks& stacks) {
  if (more_calls > 0) {
    measure_below(more_calls - 1, writer, stacks);
    asm volatile("");  // This prevents a tail call.
    return;
  }
  const double known = fastest_call(10'000, [&] { stacks.of({}); });
  static journal::TextId kernel = 0;  // A path to another kernel is a new one.
  const double first = fastest_call(20, [&] {
    writer.next_scope();
    stacks.of({.name = ++kernel});
  });
  std::printf("%.0f ns | %.1f µs |\n", known, first / 1000);
}

}  // namespace

int main() {
  auto& writer = *new journal::Writer;
  writer.open(os::Fd(memfd_create("journal", MFD_CLOEXEC)));
  journal::LaunchStacks stacks(writer);
  std::printf("| Calls on the stack | A known path | A new path |\n|---|---|---|\n");
  constexpr int calls_up_to_measuring = 5;
  for (const int depth : {20, 40, 64}) {
    std::printf("| %d | ", depth);
    measure_below(depth - calls_up_to_measuring, writer, stacks);
  }
}
