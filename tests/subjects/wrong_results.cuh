// What the planted wrong results share.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <vector>

// Defines the case `suite.Bug` and its correct twin `suite.Good`, with one body.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TWINS(suite)                        \
  void run_##suite(bool bug);               \
  TEST(suite, Bug) { run_##suite(true); }   \
  TEST(suite, Good) { run_##suite(false); } \
  void run_##suite(bool bug)
// NOLINTEND(bugprone-macro-parentheses)

constexpr int threads = 256;
constexpr int blocks_for(int count) { return (count + threads - 1) / threads; }

inline __device__ int global_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <class Function>
auto tabulate(int count, Function value_at) {
  std::vector<decltype(value_at(0))> values;
  values.reserve(count);
  for (int i = 0; i < count; ++i) values.push_back(value_at(i));
  return values;
}

template <class T>
struct Array {
  explicit Array(int size) : count(size) { cudaMalloc(&data, bytes()); }  // allocation of Array
  explicit Array(const std::vector<T>& values) : Array(static_cast<int>(values.size())) {
    cudaMemcpy(data, values.data(), bytes(), cudaMemcpyHostToDevice);
  }
  Array(const Array&) = delete;
  ~Array() { cudaFree(data); }

  std::size_t bytes() const { return count * sizeof(T); }
  std::vector<T> download() const {
    std::vector<T> values(count);
    cudaMemcpy(values.data(), data, bytes(), cudaMemcpyDeviceToHost);
    return values;
  }

  int count;
  T* data = nullptr;
};
