#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/instrument/store_log.h"
#include "harness/intercept/calls.hpp"

namespace gpuharness::instrument {

/// Where an instruction is. Its views stay valid until the next launch.
struct CodePlace {
  std::string_view kernel;  ///< The kernel's symbol. It is empty if a graph leaves that open.
  std::string function;     ///< The symbol of the function that holds the instruction.
  std::uint64_t offset = 0;
  std::string_view cubin;
};

/// What the device did to the watched range during one launch.
struct SeenStores {
  std::uint64_t count = 0;
  std::vector<LoggedStore> latest;  ///< The oldest comes first.
  /// The range around the watched one that no store has touched since watch().
  std::uint64_t untouched_begin = 0;
  std::uint64_t untouched_end = 0;
  bool saw_kernel = false;
};

/// Sees which threads store to a few bytes of global memory, and with which instructions. It
/// patches the kernels through NVIDIA's Sanitizer API, which cannot share a process with CUPTI or
/// cuda-gdb. It does not see the stores of bulk copies, which some tensor-core kernels use.
class StoreWatch {
 public:
  /// Call it before CUDA starts. Only the modules of watched launches are patched, unless
  /// `for_graphs` is set: a graph's kernels must be patched before it is instantiated.
  /// Throws std::runtime_error, which says what is missing. The watch is never destroyed.
  static StoreWatch& start(bool for_graphs);

  /// Says which library start() would load, or throws as start() does.
  static std::string describe_library();

  /// Watches the launches that follow in the calling thread's context. The device must be idle for
  /// this and for take().
  virtual void watch(std::uint64_t address, std::uint64_t bytes) = 0;
  virtual void stop() = 0;

  /// Patches the module of a kernel that is about to be launched. Doing so from within the launch
  /// would deadlock on any stream but the default one.
  virtual void prepare(const intercept::LaunchCall& launch) = 0;

  /// Gives what has been seen since the last call.
  virtual SeenStores take() = 0;

  /// Finds an instruction of the launch that take() has just reported on.
  virtual std::optional<CodePlace> locate(std::uint64_t pc) = 0;

  /// The first error of the Sanitizer API, after which stores may have been missed.
  virtual std::string problem() = 0;

 protected:
  ~StoreWatch() = default;
};

}  // namespace gpuharness::instrument
