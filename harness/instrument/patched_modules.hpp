#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "harness/instrument/sanitizer_library.hpp"
#include "harness/instrument/store_watch.hpp"

namespace gpuharness::instrument {

/// The program's loaded modules, with their cubins, and the patching of their global accesses. Any
/// thread may use it.
class PatchedModules {
 public:
  explicit PatchedModules(const SanitizerLibrary& api) : api_(api) {}

  void add(const Sanitizer_ResourceModuleData& loaded);
  void forget_context(CUcontext context);

  /// Does nothing if the module is patched already.
  void patch(CUmodule module);
  bool is_patched(CUmodule module);

  /// Finds `pc` in the kernel `symbol`, or else in any other function of its module if
  /// `in_callees` is set. The result has no `kernel` yet.
  std::optional<CodePlace> locate(CUmodule module, const std::string& symbol, std::uint64_t pc,
                                  bool in_callees);

  /// Keeps the first error, and returns whether the call succeeded.
  bool check(const char* call, SanitizerResult result);
  std::string problem();

 private:
  struct Module {
    CUcontext context = nullptr;
    std::string cubin;
    bool is_patched = false;
  };

  const SanitizerLibrary& api_;
  /// It is recursive because loading the patch is itself reported as a module.
  std::recursive_mutex mutex_;
  std::map<CUmodule, Module> modules_;
  std::set<CUcontext> contexts_with_patch_;
  bool is_loading_patch_ = false;
  std::string problem_;
};

}  // namespace gpuharness::instrument
