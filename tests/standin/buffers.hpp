// Device buffers and launches for programs that compute on the stand-in machine.
#pragma once

#include <array>
#include <vector>

#include "tests/standin/machine.hpp"

namespace standin {

inline void start_with_real_memory() {
  CUcontext context = nullptr;
  machine().has_real_memory = true;
  cuInit(0);
  cuDevicePrimaryCtxRetain(&context, 0);
  cuCtxSetCurrent(context);
}

template <class T>
class Buffer {
 public:
  explicit Buffer(std::size_t size, bool managed = false) : size_(size) {
    start_with_real_memory();
    managed ? cuMemAllocManaged(&address_, bytes(), 1) : cuMemAlloc(&address_, bytes());
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { cuMemFree(address_); }

  CUdeviceptr address() const { return address_; }
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the stand-in's device addresses are host addresses.
  T* data() const { return reinterpret_cast<T*>(address_); }
  std::size_t bytes() const { return size_ * sizeof(T); }

  void upload(const std::vector<T>& values) { cuMemcpyHtoD(address_, values.data(), bytes()); }
  std::vector<T> download() const {
    std::vector<T> values(size_);
    cuMemcpyDtoH(values.data(), address_, bytes());
    return values;
  }

 private:
  std::size_t size_;
  CUdeviceptr address_ = 0;
};

/// Launches the host function `Function` as a kernel with the mangled name `symbol`.
template <auto Function, class... Args>
void launch(const char* symbol, Args... args) {
  static Kernel kernel{symbol,
                       Behaviour::finishes,
                       [](void** arguments) {
                         [&]<std::size_t... I>(std::index_sequence<I...>) {
                           Function(*static_cast<Args*>(arguments[I])...);
                         }
                         (std::index_sequence_for<Args...>{});
                       },
                       {sizeof(Args)...}};  // NOLINT(bugprone-sizeof-expression)
  std::array<void*, sizeof...(Args)> arguments{&args...};
  cuLaunchKernel(reinterpret_cast<CUfunction>(&kernel), 1, 1, 1, 1, 1, 1, 0, nullptr,
                 arguments.data(), nullptr);
}

}  // namespace standin
