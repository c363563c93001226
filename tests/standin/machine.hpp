// A pretend GPU machine for what CI, or one healthy GPU, cannot produce. It proves nothing about a
// real one. STANDIN in the environment names a way to misbehave.
#pragma once

#include <cuda.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <string_view>
#include <vector>

namespace standin {

enum class Behaviour { finishes, finishes_when_waited_for, faults, never_finishes };

/// What a CUfunction points to.
struct Kernel {
  const char* symbol;
  Behaviour behaviour;
  /// If it is set, it is called with the launch's arguments, and does the kernel's work.
  void (*body)(void** arguments) = nullptr;
  std::vector<std::size_t> parameter_bytes = {};  // NOLINT(readability-redundant-member-init)
};

struct Index {
  int x;
};

struct Context {
  int device;
  bool created;
  int references = 0;
};

struct Work {
  const Kernel* kernel;
  Context* context;
  std::uint32_t correlation;
  std::uint64_t start;  ///< 0 until it has finished.
};

struct MemoryChange {
  bool is_release;
  CUdeviceptr address;
  std::size_t bytes;
  int device;
  std::uint32_t correlation;
  std::uint64_t time;
};

constexpr std::array call_names{"",
                                "cuLaunchKernel",
                                "cuCtxSynchronize",
                                "cuMemAlloc_v2",
                                "cuMemFree_v2",
                                "cuDevicePrimaryCtxReset_v2",
                                "cuMemBatchDecompressAsync",
                                "cuMemcpy3DBatchAsync_v2"};

/// What the stand-in CUPTI sees of the stand-in driver.
struct Machine {
  std::mutex mutex;
  std::vector<Work> work;
  std::vector<MemoryChange> memory;
  bool keep_work = false;
  bool has_real_memory = false;  ///< A program that reads and writes device memory sets this.
  void (*on_call)(std::uint32_t id, bool enter, std::uint32_t correlation, const void* parameters,
                  const char* symbol, CUresult result) = nullptr;
  void (*on_context)(Context* context) = nullptr;
  void (*on_context_end)(Context* context) = nullptr;
};

Machine& machine();

inline bool misbehaves(std::string_view how) {
  const char* chosen = std::getenv("STANDIN");
  return chosen != nullptr && how == chosen;
}

}  // namespace standin
