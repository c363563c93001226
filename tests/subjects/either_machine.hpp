// Lets one source compute on a GPU when nvcc compiles it, and on the stand-in when a host compiler
// does. A kernel's body is a loop FOR_EACH(i, count), and LAUNCH(kernel, count, ...) starts it.
#pragma once

#include <vector>

// NOLINTBEGIN(bugprone-macro-parentheses)
#if defined(__CUDACC__) || defined(__CUDA__)

#define ON_GPU

#define KERNEL __global__ void
#define FOR_EACH(i, count) if (const int i = blockIdx.x * blockDim.x + threadIdx.x; i < (count))
#define LAUNCH(kernel, count, ...) kernel<<<((count) + 255) / 256, 256>>>(__VA_ARGS__)

template <class T>
class Memory {
 public:
  explicit Memory(const std::vector<T>& values) : count_(values.size()) {
    cudaMalloc(&data_, count_ * sizeof(T));
    cudaMemcpy(data_, values.data(), count_ * sizeof(T), cudaMemcpyHostToDevice);
  }
  Memory(const Memory&) = delete;
  ~Memory() { cudaFree(data_); }

  T* data() const { return data_; }
  std::vector<T> download() const {
    std::vector<T> values(count_);
    cudaMemcpy(values.data(), data_, count_ * sizeof(T), cudaMemcpyDeviceToHost);
    return values;
  }

 private:
  std::size_t count_;
  T* data_ = nullptr;
};

#else

#include <cxxabi.h>

#include <string>
#include <typeinfo>

#include "tests/standin/buffers.hpp"

#define KERNEL void
#define FOR_EACH(i, count) for (int i = 0; i < (count); ++i)
#define LAUNCH(kernel, count, ...) launch_by_name<kernel>(#kernel, kernel, __VA_ARGS__)

template <auto Function, class... Parameters>
void launch_by_name(const std::string& name, void (*)(Parameters...),
                    std::type_identity_t<Parameters>... arguments) {
  static const std::string type = abi::__cxa_demangle(typeid(*Function).name(), {}, {}, {});
  static const std::string signature = name + type.substr(type.find('('));
  standin::launch<Function>(signature.c_str(), arguments...);
}

template <class T>
T atomicAdd(T* target, T value) {
  return (*target += value) - value;
}

template <class T>
struct Memory : standin::Buffer<T> {
  explicit Memory(const std::vector<T>& values) : standin::Buffer<T>(values.size()) {
    this->upload(values);
  }
};

#endif
// NOLINTEND(bugprone-macro-parentheses)

template <class T>
Memory<T> zeros(std::size_t count) {
  return Memory<T>(std::vector<T>(count));
}
