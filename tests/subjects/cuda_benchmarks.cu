// Benchmarks whose device time is known. benchmarks/overhead.py uses them too.
#include <benchmark/benchmark.h>

#include <cstdlib>
#include <vector>

#include "tests/subjects/spin.cuh"

__global__ void timed_kernel(std::uint64_t ns) { spin_for(ns); }

__global__ void chase_kernel(const int* data, int count, int* out) {
  int sum = 0;
  for (int i = 0; i < count; ++i) sum += __ldcg(data + i * 256 + sum);
  *out = sum;
}

__global__ void smooth_kernel(float* data, int passes) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float value = data[i];
  for (int pass = 0; pass < passes; ++pass) value = sqrtf(value * 0.5F + 1);
  data[i] = value;
}

namespace {

using benchmark::State;

/// Real arithmetic, with its real noise. SUBJECT_PERCENT scales the work.
void Smooth(State& state) {
  const char* percent = std::getenv("SUBJECT_PERCENT");
  float* data = nullptr;
  cudaMalloc(&data, sizeof(float) << 20);
  cudaMemset(data, 0, sizeof(float) << 20);
  for (auto _ : state) {
    smooth_kernel<<<4096, 256>>>(data, 2 * (percent != nullptr ? std::atoi(percent) : 100));
    cudaDeviceSynchronize();
  }
  cudaFree(data);
}
BENCHMARK(Smooth);

/// range(0) kernels of range(1) microseconds.
void NeverWaits(State& state) {
  timed_kernel<<<1, 1>>>(0);
  cudaDeviceSynchronize();
  for (auto _ : state) {
    for (int i = 0; i < state.range(0); ++i) timed_kernel<<<1, 1>>>(state.range(1) * 1000);
  }
}
BENCHMARK(NeverWaits)->Args({2, 1000})->Args({1, 10'000})->Iterations(20);

void Events(State& state) {
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  timed_kernel<<<1, 1>>>(0);
  for (auto _ : state) {
    cudaEventRecord(start);
    timed_kernel<<<1, 1>>>(state.range(0) * 1000);
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    float milliseconds = 0;
    cudaEventElapsedTime(&milliseconds, start, stop);
    state.SetIterationTime(milliseconds / 1000);
  }
}
BENCHMARK(Events)->Arg(5)->Arg(20)->Arg(100)->Arg(1000)->Arg(10'000)->UseManualTime();

void LaunchBound(State& state) {
  timed_kernel<<<1, 1>>>(0);
  for (auto _ : state) timed_kernel<<<1, 1>>>(0);
}
BENCHMARK(LaunchBound)->UseRealTime();

void Overlaps(State& state) {
  std::vector<cudaStream_t> streams(2);
  for (auto& stream : streams) cudaStreamCreate(&stream);
  for (auto _ : state) {
    for (auto* stream : streams) timed_kernel<<<1, 1, 0, stream>>>(2'000'000);
    cudaDeviceSynchronize();
  }
}
BENCHMARK(Overlaps);

void Copies(State& state) {
  std::vector<char> host(4096);
  void* kept = nullptr;
  cudaMalloc(&kept, 1 << 20);
  for (auto _ : state) {
    void* passing = nullptr;
    cudaMalloc(&passing, host.size());
    cudaMemcpy(passing, host.data(), host.size(), cudaMemcpyHostToDevice);
    cudaFree(passing);
  }
  cudaFree(kept);
}
BENCHMARK(Copies);

void Cached(State& state) {
  int* data = nullptr;
  cudaMalloc(&data, 2 << 20);
  cudaMemset(data, 0, 2 << 20);
  for (auto _ : state) {
    chase_kernel<<<1, 1>>>(data, 1024, data + 1);
    cudaDeviceSynchronize();
  }
  cudaFree(data);
}
BENCHMARK(Cached);

}  // namespace

BENCHMARK_MAIN();
