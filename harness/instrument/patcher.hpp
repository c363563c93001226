#pragma once

#include <cuda.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gpuharness::instrument {

/// Where an instruction is. Its views stay valid until the next launch.
struct CodePlace {
  std::string_view kernel;  ///< The kernel's symbol. It is empty if a graph leaves that open.
  std::string function;     ///< The symbol of the function that holds the instruction.
  std::uint64_t offset = 0;
  std::string_view cubin;
};

/// Makes the program's kernels call the functions of device_patches.cu, through NVIDIA's Sanitizer
/// API. A process can have one Patcher, and then neither CUPTI nor cuda-gdb. Any thread may use it.
///
/// Patching is done to a whole module, in place, and waits for the device. A patched instruction is
/// slow whatever its function does.
class Patcher {
 public:
  enum class Site { block_entry, barrier_release, global_access, shared_access };
  struct Hook {
    Site site;
    const char* function;
  };

  struct Module {
    CUmodule handle = nullptr;
    CUcontext context = nullptr;
    std::uint64_t cubin_bytes = 0;
    std::size_t hooks = 0;  ///< How many hooks it is patched with at present.
    bool is_harness_own = false;
  };

  /// Its functions are called from inside the CUDA driver.
  class Listener {
   public:
    /// Gives the pointer that the hooks get during a launch, or during a kernel node of a graph.
    virtual const void* data_for_launch(CUcontext context, CUmodule module, const char* symbol) = 0;
    virtual void module_loaded(CUmodule /*module*/) {}
    virtual void context_ends(CUcontext /*context*/) {}

   protected:
    ~Listener() = default;
  };

  /// Call it before CUDA starts. locate() and cubin_of() work only with `keeps_cubins`. Throws
  /// std::runtime_error, which says what is missing. The Patcher is never destroyed.
  static Patcher& start(Listener& listener, bool keeps_cubins);

  /// Says which library start() would load, or throws as start() does.
  static std::string describe_library();

  /// Replaces the module's hooks, or removes them if `hooks` is empty. Calling it from within a
  /// launch would deadlock on any stream but the default one.
  virtual void patch(CUmodule module, std::span<const Hook> hooks) = 0;

  virtual std::optional<Module> module(CUmodule handle) = 0;
  virtual std::vector<Module> modules() = 0;
  /// It is empty for a module that is not known.
  virtual std::string cubin_of(CUmodule handle) = 0;

  /// Finds `pc` in the kernel `symbol`, or else in any other function of its module if
  /// `in_callees` is set. The result has no `kernel` yet.
  virtual std::optional<CodePlace> locate(CUmodule module, const std::string& symbol,
                                          std::uint64_t pc, bool in_callees) = 0;

  /// The first error of the Sanitizer API, after which kernels may have run without their hooks.
  virtual std::string problem() = 0;

 protected:
  ~Patcher() = default;
};

}  // namespace gpuharness::instrument
