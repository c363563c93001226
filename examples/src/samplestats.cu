#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <samplestats.hpp>
#include <string_view>

namespace samplestats {

constexpr unsigned block_size = 256;

__global__ void sum_powers(const float* samples, std::size_t size, double* sums) {
  double sum = 0;
  double squares = 0;
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < size;
       i += std::size_t{gridDim.x} * blockDim.x) {
    sum += samples[i];
    squares += static_cast<double>(samples[i]) * samples[i];
  }
  for (int offset = warpSize / 2; offset > 0; offset /= 2) {
    sum += __shfl_down_sync(~0U, sum, offset);
    squares += __shfl_down_sync(~0U, squares, offset);
  }
  if (threadIdx.x % warpSize == 0) {
    atomicAdd(&sums[0], sum);
    atomicAdd(&sums[1], squares);
  }
}

__global__ void shift_and_scale(float* samples, std::size_t size, float shift, float scale) {
  const std::size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size) samples[i] = (samples[i] - shift) * scale;
}

__global__ void count_bins(const float* samples, std::size_t size, float low, float width,
                           int last_bin, unsigned* counts) {
  const std::size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= size) return;
  const int bin = min(max(static_cast<int>((samples[i] - low) / width), 0), last_bin);
  atomicAdd(&counts[bin], 1U);
}

namespace {

/// SAMPLESTATS_BUG plants a bug, to show what gpuharness makes of it. README.md lists them.
bool planted(std::string_view bug) {
  const char* chosen = std::getenv("SAMPLESTATS_BUG");
  return chosen != nullptr && std::string_view(chosen).find(bug) != std::string_view::npos;
}

struct Range {
  explicit Range(const char* name) { nvtxRangePushA(name); }
  ~Range() { nvtxRangePop(); }
};

unsigned blocks_for(std::size_t size) { return (size + block_size - 1) / block_size; }

void add_powers(const float* samples, std::size_t size, double* sums, cudaStream_t stream) {
  sum_powers<<<std::min(blocks_for(size), 512U), block_size, 0, stream>>>(samples, size, sums);
}

Moments moments_from(const std::vector<double>& sums, std::size_t size) {
  const auto count = static_cast<double>(size);
  const double mean = sums[0] / count;
  return {mean, sums[1] / count - mean * mean};
}

/// A stream, with room for one chunk on the device.
struct Lane {
  explicit Lane(std::size_t size) : chunk(size) { check(cudaStreamCreate(&stream)); }
  ~Lane() { cudaStreamDestroy(stream); }

  Samples chunk;
  cudaStream_t stream = nullptr;
};

/// Pins host memory, so that copies from it do not block.
struct Pinned {
  explicit Pinned(const std::vector<float>& host) : data(const_cast<float*>(host.data())) {
    check(cudaHostRegister(data, host.size() * sizeof(float), cudaHostRegisterDefault));
  }
  ~Pinned() { cudaHostUnregister(data); }

  float* data;
};

}  // namespace

Moments moments(const Samples& samples) {
  const Range range("moments");
  const DeviceArray<double> sums(2);
  check(cudaMemset(sums.data(), 0, sums.bytes()));
  add_powers(samples.data(), samples.size(), sums.data(), nullptr);
  return moments_from(sums.to_host(), samples.size());
}

Moments streamed_moments(const std::vector<float>& samples, std::size_t chunk_size) {
  const Range range("streamed_moments");
  const Pinned host(samples);
  std::array<Lane, 3> lanes{Lane(chunk_size), Lane(chunk_size), Lane(chunk_size)};
  const DeviceArray<double> sums(std::vector<double>(2));
  const std::size_t end = samples.size() - (planted("lost-tail") ? samples.size() % chunk_size : 0);
  for (std::size_t first = 0; first < end; first += chunk_size) {
    const Range chunk("chunk");
    const Lane& lane = lanes[first / chunk_size % lanes.size()];
    const std::size_t size = std::min(chunk_size, end - first);
    check(cudaMemcpyAsync(lane.chunk.data(), host.data + first, size * sizeof(float),
                          cudaMemcpyHostToDevice, lane.stream));
    add_powers(lane.chunk.data(), size, sums.data(), lane.stream);
  }
  return moments_from(sums.to_host(), samples.size());
}

void rescale(Samples& samples, float shift, float scale) {
  if (planted("extra-sync")) check(cudaDeviceSynchronize());
  if (void* scratch = nullptr; planted("leak")) check(cudaMalloc(&scratch, samples.bytes()));
  shift_and_scale<<<blocks_for(samples.size()), block_size>>>(samples.data(), samples.size(), shift,
                                                              scale);
}

void standardise(Samples& samples) {
  const Range range("standardise");
  const auto [mean, variance] = moments(samples);
  const double scale = variance > 0 || planted("no-guard") ? 1 / std::sqrt(variance) : 0;
  rescale(samples, static_cast<float>(mean), static_cast<float>(scale));
}

std::vector<unsigned> histogram(const Samples& samples, float low, float high, int bins) {
  const Range range("histogram");
  const DeviceArray<unsigned> counts(bins);
  if (!planted("no-clear")) check(cudaMemset(counts.data(), 0, counts.bytes()));
  const unsigned blocks =
      planted("lost-tail") ? samples.size() / block_size : blocks_for(samples.size());
  const int last_bin = planted("no-clamp") ? INT_MAX : bins - 1;
  count_bins<<<blocks, block_size>>>(samples.data(), samples.size(), low,
                                     (high - low) / static_cast<float>(bins), last_bin,
                                     counts.data());
  return counts.to_host();
}

}  // namespace samplestats
