// Ordinary Google Benchmark code. With GPUHARNESS_PROFILE=on each row gains its device time.
#include <benchmark/benchmark.h>

#include <samplestats.hpp>

namespace samplestats {
namespace {

void Histogram(benchmark::State& state) {
  const Samples samples(std::vector<float>(state.range(0), 0.5F));
  for (auto _ : state) benchmark::DoNotOptimize(histogram(samples, 0, 1, 64));
}
BENCHMARK(Histogram)->RangeMultiplier(8)->Range(1 << 9, 1 << 21);

/// The usual mistake: nothing waits, so the host time is that of the launch.
void Rescale(benchmark::State& state) {
  Samples samples(std::vector<float>(state.range(0), 1));
  rescale(samples, 0, 1);
  for (auto _ : state) rescale(samples, 0, 1);
}
BENCHMARK(Rescale)->Arg(1 << 26)->Iterations(100);

}  // namespace
}  // namespace samplestats

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  int gpus = 0;
  if (cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0) {
    std::puts("skipped: no CUDA GPU");
    return 77;
  }
  benchmark::RunSpecifiedBenchmarks();
}
