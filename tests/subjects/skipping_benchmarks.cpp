// Benchmarks that call SkipWithMessage, which exists from Google Benchmark 1.8 on.
#include <benchmark/benchmark.h>

#include "tests/subjects/device.hpp"

namespace {

enum class When { before, goes_on, inside, after, when_long };

void Skips(benchmark::State& state, When when) {
  const bool is_past_first_calibration = when == When::when_long && state.max_iterations > 1;
  if (when == When::before || is_past_first_calibration) return state.SkipWithMessage("not here");
  if (when == When::goes_on) state.SkipWithMessage("not here");
  for (auto _ : state) {
    if (when != When::inside) continue;
    state.SkipWithMessage("not here");
    break;
  }
  if (when == When::after) state.SkipWithMessage("not here");
}
BENCHMARK_CAPTURE(Skips, before, When::before);
BENCHMARK_CAPTURE(Skips, goes_on, When::goes_on);
BENCHMARK_CAPTURE(Skips, inside, When::inside);
BENCHMARK_CAPTURE(Skips, after, When::after);
BENCHMARK_CAPTURE(Skips, when_long, When::when_long);

void Runs(benchmark::State& state) {
  for (auto _ : state) {
    device::mark(1);
    device::wait();
  }
}
BENCHMARK(Runs);

}  // namespace

BENCHMARK_MAIN();
