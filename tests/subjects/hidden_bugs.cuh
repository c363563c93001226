// What the programs with hidden bugs share. Each suite has the planted bug and its correct twin,
// Good. The tests find lines by their comments.
#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <thread>

template <class T>
struct Buffer {
  explicit Buffer(std::size_t count = 16, bool clear = true) {
    cudaMalloc(&data, count * sizeof(T));  // line of Buffer
    if (clear) cudaMemset(data, 0, count * sizeof(T));
    cudaDeviceSynchronize();
  }
  ~Buffer() { cudaFree(data); }
  T at(int index = 0) const {
    T value{};
    cudaDeviceSynchronize();
    cudaMemcpy(&value, data + index, sizeof value, cudaMemcpyDeviceToHost);
    return value;
  }
  T* data = nullptr;
};

struct Stream {
  Stream() { cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking); }
  ~Stream() { cudaStreamDestroy(handle); }
  operator cudaStream_t() const { return handle; }
  void wait_for(cudaStream_t other) const {
    cudaEvent_t event = nullptr;
    cudaEventCreate(&event);
    cudaEventRecord(event, other);
    cudaStreamWaitEvent(handle, event);
    cudaEventDestroy(event);
  }
  cudaStream_t handle = nullptr;
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TWINS(suite)                        \
  void run_##suite(bool bug);               \
  TEST(suite, Bug) { run_##suite(true); }   \
  TEST(suite, Good) { run_##suite(false); } \
  void run_##suite(bool bug)
// NOLINTEND(bugprone-macro-parentheses)

/// Gives the device the time that lets a missing wait pass unshaken.
inline void let_device_finish() { std::this_thread::sleep_for(std::chrono::microseconds(300)); }
