#pragma once

// <sanitizer.h> would add headers that compile only with the very same version of the toolkit.
#include <sanitizer_callbacks.h>

#include <string>

namespace gpuharness::instrument {

/// The functions of libsanitizer-public.so, which is loaded only by a process that needs it.
struct SanitizerLibrary {
  /// Looks where the loader does, then in the toolkits that compute-sanitizer on PATH, the build
  /// and CUDA_HOME point to. Throws std::runtime_error.
  static SanitizerLibrary load();

  /// Such as "sanitizerPatchModule failed with SANITIZER_ERROR_NOT_SUPPORTED".
  std::string failure_text(const char* call, SanitizerResult result) const;

  std::string path;
  decltype(&sanitizerGetResultString) result_string{};
  decltype(&sanitizerSubscribe) subscribe{};
  decltype(&sanitizerEnableDomain) enable_domain{};
  decltype(&sanitizerAddPatches) add_patches{};
  decltype(&sanitizerPatchInstructions) patch_instructions{};
  decltype(&sanitizerPatchModule) patch_module{};
  decltype(&sanitizerUnpatchModule) unpatch_module{};
  decltype(&sanitizerSetCallbackData) set_kernel_data{};
  decltype(&sanitizerSetLaunchCallbackData) set_launch_data{};
  decltype(&sanitizerGetFunctionPcAndSize) function_range{};
};

}  // namespace gpuharness::instrument
