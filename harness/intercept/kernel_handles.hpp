#pragma once

#include <cuda.h>

#include <mutex>
#include <set>
#include <string>
#include <unordered_map>

namespace gpuharness::intercept {

/// Remembers how the program obtained its kernels. That tells whether a handle is a CUkernel or a
/// CUfunction, which matters because each of the driver's queries accepts only one of the two, and
/// cuda-gdb prints every refusal. It also gives the name where the driver is too old to.
class KernelHandles {
 public:
  struct Entry {
    bool is_kernel = false;        ///< The handle is a CUkernel.
    const char* symbol = nullptr;  ///< It stays valid, and is null if the name is not known.
  };

  void add(const void* handle, Entry entry) {
    const std::lock_guard lock(mutex_);
    if (entry.symbol != nullptr) entry.symbol = symbols_.emplace(entry.symbol).first->c_str();
    entries_[handle] = entry;
  }

  Entry find(const void* handle) {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(handle);
    return found != entries_.end() ? found->second : Entry{};
  }

 private:
  std::mutex mutex_;
  std::set<std::string> symbols_;
  std::unordered_map<const void*, Entry> entries_;
};

}  // namespace gpuharness::intercept
