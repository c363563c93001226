// Correct tests that spend their time in kernels. shaking.py runs them.
#include <gtest/gtest.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <vector>

constexpr int tile = 16;

__global__ void multiply(float* c, const float* a, const float* b, int n) {
  __shared__ float rows[tile][tile];
  __shared__ float columns[tile][tile];
  const unsigned x = blockIdx.x * tile + threadIdx.x;
  const unsigned y = blockIdx.y * tile + threadIdx.y;
  float sum = 0;
  for (int start = 0; start < n; start += tile) {
    rows[threadIdx.y][threadIdx.x] = a[y * n + start + threadIdx.x];
    columns[threadIdx.y][threadIdx.x] = b[(start + threadIdx.y) * n + x];
    __syncthreads();
    for (int k = 0; k < tile; ++k) sum += rows[threadIdx.y][k] * columns[k][threadIdx.x];
    __syncthreads();
  }
  c[y * n + x] = sum;
}

__global__ void smooth(float* out, const float* in, unsigned count) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = (in[(i + count - 1) % count] + in[(i + 1) % count]) / 2;
}

namespace {

template <class T>
struct OnDevice {
  explicit OnDevice(const std::vector<T>& host) : count(host.size()) {
    cudaMalloc(&data, count * sizeof(T));
    cudaMemcpy(data, host.data(), count * sizeof(T), cudaMemcpyHostToDevice);
  }
  ~OnDevice() { cudaFree(data); }

  std::vector<T> download() const {
    std::vector<T> host(count);
    cudaMemcpy(host.data(), data, count * sizeof(T), cudaMemcpyDeviceToHost);
    return host;
  }

  std::size_t count;
  T* data = nullptr;
};

TEST(KernelBound, MatrixProduct) {
  constexpr int n = 1024;
  const std::vector<float> ones(std::size_t{n} * n, 1);
  const OnDevice a(ones), b(ones), c(ones);
  for (int i = 1500; i > 0; --i)
    multiply<<<dim3(n / tile, n / tile), dim3(tile, tile)>>>(c.data, a.data, b.data, n);
  EXPECT_EQ(c.download(), std::vector<float>(ones.size(), n));
}

TEST(KernelBound, Stencil) {
  const std::vector<float> twos(1 << 23, 2);
  const OnDevice a(twos), b(twos);
  for (int i = 5000; i > 0; --i) {
    smooth<<<twos.size() / 256, 256>>>(b.data, a.data, twos.size());
    smooth<<<twos.size() / 256, 256>>>(a.data, b.data, twos.size());
  }
  EXPECT_EQ(a.download(), twos);
}

TEST(KernelBound, SortAndScan) {
  constexpr int count = 3'000'017;
  std::vector<unsigned> keys(count);
  for (unsigned i = 0; i < count; ++i) keys[i] = i * std::uint64_t{7919} % count;
  const OnDevice unsorted(keys), sorted(keys), sums(keys);
  const OnDevice workspace(std::vector<char>(32 << 20));
  std::size_t bytes = workspace.count;
  for (int i = 1500; i > 0; --i) {
    cub::DeviceRadixSort::SortKeys(workspace.data, bytes, unsorted.data, sorted.data, count);
    cub::DeviceScan::InclusiveSum(workspace.data, bytes, sorted.data, sums.data, count);
    // The first round is the one that is shaken.
    if (i != 1500 && i != 1) continue;
    const auto got = sums.download();
    for (std::uint64_t k = 0; k < count; ++k) {
      if (got[k] != static_cast<unsigned>(k * (k + 1) / 2)) FAIL() << "element " << k;
    }
  }
}

}  // namespace
