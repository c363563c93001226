#include "harness/instrument/sanitizer_library.hpp"

#include <dlfcn.h>

#include <stdexcept>
#include <vector>

#include "common/os/environment.hpp"
#include "harness/intercept/library_functions.hpp"

namespace gpuharness::instrument {
namespace {

constexpr const char* sanitizer_file = "libsanitizer-public.so";

/// The empty folder stands for the loader's own search.
std::vector<os::Path> sanitizer_folders() {
  std::vector<os::Path> folders{""};
  if (const auto program = os::find_program("compute-sanitizer")) {
    folders.push_back(program->parent_path() / "../compute-sanitizer");
  }
  folders.emplace_back(GPUHARNESS_SANITIZER_DIR);
  folders.push_back(os::Path(os::env("CUDA_HOME").value_or("/usr/local/cuda")) /
                    "compute-sanitizer");
  return folders;
}

void* open_sanitizer() {
  for (const os::Path& folder : sanitizer_folders()) {
    if (void* library = dlopen((folder / sanitizer_file).c_str(), RTLD_NOW | RTLD_LOCAL))
      return library;
  }
  throw std::runtime_error(std::string("the Sanitizer API's ") + sanitizer_file +
                           " was not found; it comes with compute-sanitizer");
}

}  // namespace

SanitizerLibrary SanitizerLibrary::load() {
  const intercept::LibraryFunctions bind(open_sanitizer());
  SanitizerLibrary api{os::Path(bind.path()).lexically_normal()};
  bind(api.result_string, "sanitizerGetResultString");
  bind(api.subscribe, "sanitizerSubscribe");
  bind(api.enable_domain, "sanitizerEnableDomain");
  bind(api.add_patches, "sanitizerAddPatches");
  bind(api.patch_instructions, "sanitizerPatchInstructions");
  bind(api.patch_module, "sanitizerPatchModule");
  bind(api.unpatch_module, "sanitizerUnpatchModule");
  bind(api.set_kernel_data, "sanitizerSetCallbackData");
  bind(api.set_launch_data, "sanitizerSetLaunchCallbackData");
  bind(api.function_range, "sanitizerGetFunctionPcAndSize");
  return api;
}

std::string SanitizerLibrary::failure_text(const char* call, SanitizerResult result) const {
  const char* name = nullptr;
  result_string(result, &name);
  return std::string(call) + " failed with " +
         (name != nullptr ? name : "error " + std::to_string(result));
}

}  // namespace gpuharness::instrument
