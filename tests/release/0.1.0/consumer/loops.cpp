#include <benchmark/benchmark.h>

#include "gpu.hpp"

namespace {

// Each iteration launches two kernels that count, and a third while the timer is paused.
void Scale(benchmark::State& state) {
  gpu::scale();
  for ([[maybe_unused]] auto turn : state) {
    state.PauseTiming();
    gpu::scale();
    state.ResumeTiming();
    for (int i = 0; i < state.range(0); ++i) gpu::scale();
    gpu::wait();
  }
}
BENCHMARK(Scale)->Arg(2)->Iterations(5);

void Refuses(benchmark::State& state) {
  for ([[maybe_unused]] auto turn : state) gpu::scale();
  state.SkipWithError("on purpose");
}
BENCHMARK(Refuses)->Iterations(1);

}  // namespace
