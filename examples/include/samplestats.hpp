// Statistics of float samples, on the GPU.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <stdexcept>
#include <vector>

namespace samplestats {

inline void check(cudaError_t result) {
  if (result != cudaSuccess) throw std::runtime_error(cudaGetErrorString(result));
}

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(std::size_t size) : size_(size) {
    check(cudaMalloc(reinterpret_cast<void**>(&data_), bytes()));
  }
  explicit DeviceArray(const std::vector<T>& host) : DeviceArray(host.size()) {
    check(cudaMemcpy(data_, host.data(), bytes(), cudaMemcpyHostToDevice));
  }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { cudaFree(data_); }

  std::vector<T> to_host() const {
    std::vector<T> host(size_);
    check(cudaMemcpy(host.data(), data_, bytes(), cudaMemcpyDeviceToHost));
    return host;
  }

  T* data() const { return data_; }
  std::size_t size() const { return size_; }
  std::size_t bytes() const { return size_ * sizeof(T); }

 private:
  T* data_ = nullptr;
  std::size_t size_;
};

using Samples = DeviceArray<float>;

struct Moments {
  double mean;
  double variance;
};

Moments moments(const Samples& samples);

/// The same for samples on the host, in chunks whose copies overlap the sums of others.
Moments streamed_moments(const std::vector<float>& samples, std::size_t chunk_size);

/// Subtracts `shift`, then multiplies by `scale`. It does not wait for the result.
void rescale(Samples& samples, float shift, float scale);

/// Shifts and scales to mean 0 and variance 1. It does not wait for the result.
void standardise(Samples& samples);

/// Counts in equal bins over [low, high). Samples outside go to the nearest bin.
std::vector<unsigned> histogram(const Samples& samples, float low, float high, int bins);

}  // namespace samplestats
