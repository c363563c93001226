#include "harness/instrument/patched_modules.hpp"

#include <utility>

#include "common/debuginfo/device_lines.hpp"

// The build makes this header from store_patch.cu. It defines the fatbin `store_patch`.
#include <store_patch.h>

namespace gpuharness::instrument {

void PatchedModules::add(const Sanitizer_ResourceModuleData& loaded) {
  const std::lock_guard lock(mutex_);
  if (is_loading_patch_) return;
  Module& module = modules_[loaded.module] = {loaded.context};
  if (loaded.pCubin != nullptr) module.cubin.assign(loaded.pCubin, loaded.cubinSize);
}

void PatchedModules::forget_context(CUcontext context) {
  const std::lock_guard lock(mutex_);
  contexts_with_patch_.erase(context);
}

void PatchedModules::patch(CUmodule module) {
  const std::lock_guard lock(mutex_);
  const auto found = modules_.find(module);
  if (found == modules_.end() || std::exchange(found->second.is_patched, true)) return;
  if (contexts_with_patch_.insert(found->second.context).second) {
    is_loading_patch_ = true;
    check("sanitizerAddPatches", api_.add_patches(store_patch, found->second.context));
    is_loading_patch_ = false;
  }
  const SanitizerResult marked = api_.patch_instructions(SANITIZER_INSTRUCTION_GLOBAL_MEMORY_ACCESS,
                                                         module, "gpuharness_on_global_access");
  if (check("sanitizerPatchInstructions", marked))
    check("sanitizerPatchModule", api_.patch_module(module));
}

bool PatchedModules::is_patched(CUmodule module) {
  const std::lock_guard lock(mutex_);
  return modules_.contains(module) && modules_[module].is_patched;
}

std::optional<CodePlace> PatchedModules::locate(CUmodule module, const std::string& symbol,
                                                std::uint64_t pc, bool in_callees) {
  const std::lock_guard lock(mutex_);
  const std::string& cubin = modules_[module].cubin;
  for (const auto& function :
       in_callees ? debuginfo::device_functions(cubin) : os::Strings{symbol}) {
    std::uint64_t start = 0;
    std::uint64_t bytes = 0;
    const SanitizerResult result = api_.function_range(module, function.c_str(), &start, &bytes);
    if (result == SANITIZER_SUCCESS && pc - start < bytes)
      return CodePlace{.function = function, .offset = pc - start, .cubin = cubin};
  }
  return std::nullopt;
}

bool PatchedModules::check(const char* call, SanitizerResult result) {
  const std::lock_guard lock(mutex_);
  if (result != SANITIZER_SUCCESS && problem_.empty()) problem_ = api_.failure_text(call, result);
  return result == SANITIZER_SUCCESS;
}

std::string PatchedModules::problem() {
  const std::lock_guard lock(mutex_);
  return problem_;
}

}  // namespace gpuharness::instrument
