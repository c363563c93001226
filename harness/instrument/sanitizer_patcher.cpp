// The Patcher of a build that has the Sanitizer API.
#include <map>
#include <mutex>
#include <set>
#include <stdexcept>

#include "common/debuginfo/device_lines.hpp"
#include "harness/instrument/patcher.hpp"
#include "harness/instrument/sanitizer_library.hpp"
#include "harness/intercept/driver.hpp"

// The build makes this header from device_patches.cu. It defines the fatbin `device_patches`.
#include <device_patches.h>

namespace gpuharness::instrument {
namespace {

Sanitizer_InstructionId instruction_at(Patcher::Site site) {
  constexpr int barrier_release = 29;  // Early headers of CUDA 12 lack its name.
  switch (site) {
    case Patcher::Site::block_entry:
      return SANITIZER_INSTRUCTION_BLOCK_ENTER;
    case Patcher::Site::barrier_release:
      return static_cast<Sanitizer_InstructionId>(barrier_release);
    case Patcher::Site::global_access:
      return SANITIZER_INSTRUCTION_GLOBAL_MEMORY_ACCESS;
    default:
      return SANITIZER_INSTRUCTION_SHARED_MEMORY_ACCESS;
  }
}

class SanitizerPatcher final : public Patcher {
 public:
  SanitizerPatcher(Listener& listener, bool keeps_cubins)
      : listener_(listener), keeps_cubins_(keeps_cubins) {
    Sanitizer_SubscriberHandle subscriber = nullptr;
    if (const auto result = api_.subscribe(&subscriber, on_event, this);
        result != SANITIZER_SUCCESS)
      throw std::runtime_error(api_.failure_text("sanitizerSubscribe", result));
    for (const auto domain :
         {SANITIZER_CB_DOMAIN_RESOURCE, SANITIZER_CB_DOMAIN_LAUNCH, SANITIZER_CB_DOMAIN_GRAPHS}) {
      check("sanitizerEnableDomain", api_.enable_domain(1, subscriber, domain));
    }
  }

  void patch(CUmodule handle, std::span<const Hook> hooks) override {
    const std::lock_guard one_at_a_time(patching_);
    const auto known = module(handle);
    if (!known) return;
    if (known->hooks > 0) check("sanitizerUnpatchModule", api_.unpatch_module(handle));
    bool is_patched = !hooks.empty() && load_patches(known->context);
    for (const auto& [site, function] : hooks) {
      is_patched =
          is_patched && check("sanitizerPatchInstructions",
                              api_.patch_instructions(instruction_at(site), handle, function));
    }
    is_patched = is_patched && check("sanitizerPatchModule", api_.patch_module(handle));
    const std::lock_guard lock(mutex_);
    modules_[handle].hooks = is_patched ? hooks.size() : 0;
  }

  std::optional<Module> module(CUmodule handle) override {
    const std::lock_guard lock(mutex_);
    const auto found = modules_.find(handle);
    return found != modules_.end() ? std::optional(found->second) : std::nullopt;
  }

  std::vector<Module> modules() override {
    const std::lock_guard lock(mutex_);
    std::vector<Module> all;
    all.reserve(modules_.size());
    for (const auto& [handle, module] : modules_) all.push_back(module);
    return all;
  }

  std::string cubin_of(CUmodule handle) override {
    const std::lock_guard lock(mutex_);
    return cubins_[handle];
  }

  std::optional<CodePlace> locate(CUmodule module, const std::string& symbol, std::uint64_t pc,
                                  bool in_callees) override {
    std::unique_lock lock(mutex_);
    const std::string& cubin = cubins_[module];
    lock.unlock();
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

  std::string problem() override {
    const std::lock_guard lock(mutex_);
    return problem_;
  }

 private:
  static void on_event(void* self, Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id,
                       const void* data) {
    auto& patcher = *static_cast<SanitizerPatcher*>(self);
    if (domain == SANITIZER_CB_DOMAIN_RESOURCE) {
      patcher.on_resource(id, data);
    } else if (domain == SANITIZER_CB_DOMAIN_LAUNCH && id == SANITIZER_CBID_LAUNCH_BEGIN) {
      const auto& launch = *static_cast<const Sanitizer_LaunchData*>(data);
      patcher.api_.set_kernel_data(launch.function, patcher.data_for(launch));
    } else if (domain == SANITIZER_CB_DOMAIN_GRAPHS &&
               id == SANITIZER_CBID_GRAPHS_NODE_LAUNCH_BEGIN) {
      const auto& node = *static_cast<const Sanitizer_GraphNodeLaunchData*>(data);
      if (node.nodeType != CU_GRAPH_NODE_TYPE_KERNEL) return;
      const Sanitizer_LaunchData& launch = node.launchData;
      patcher.api_.set_launch_data(launch.hLaunch, launch.function, launch.hStream,
                                   patcher.data_for(launch));
    }
  }

  const void* data_for(const Sanitizer_LaunchData& launch) {
    if (launch.functionName == nullptr) return nullptr;
    return listener_.data_for_launch(launch.context, launch.module, launch.functionName);
  }

  void on_resource(Sanitizer_CallbackId id, const void* data) {
    const auto* module = static_cast<const Sanitizer_ResourceModuleData*>(data);
    if (id == SANITIZER_CBID_RESOURCE_MODULE_LOADED && !is_loading_patches_) {
      add(*module);
      listener_.module_loaded(module->module);
    } else if (id == SANITIZER_CBID_RESOURCE_MODULE_UNLOAD_STARTING) {
      const std::lock_guard lock(mutex_);
      modules_.erase(module->module);
    } else if (id == SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
      CUcontext context = static_cast<const Sanitizer_ResourceContextData*>(data)->context;
      listener_.context_ends(context);
      const std::lock_guard lock(mutex_);
      contexts_with_patches_.erase(context);
      std::erase_if(modules_, [&](const auto& entry) { return entry.second.context == context; });
    }
  }

  void add(const Sanitizer_ResourceModuleData& loaded) {
    const std::lock_guard lock(mutex_);
    modules_[loaded.module] = {loaded.module, loaded.context, loaded.cubinSize, 0,
                               intercept::InternalCalls::active()};
    if (keeps_cubins_ && loaded.pCubin != nullptr)
      cubins_[loaded.module].assign(loaded.pCubin, loaded.cubinSize);
  }

  bool load_patches(CUcontext context) {
    {
      const std::lock_guard lock(mutex_);
      if (!contexts_with_patches_.insert(context).second) return true;
    }
    is_loading_patches_ = true;
    const SanitizerResult result = api_.add_patches(device_patches, context);
    is_loading_patches_ = false;
    return check("sanitizerAddPatches", result);
  }

  /// Keeps the first error, and returns whether the call succeeded.
  bool check(const char* call, SanitizerResult result) {
    const std::lock_guard lock(mutex_);
    if (result != SANITIZER_SUCCESS && problem_.empty()) problem_ = api_.failure_text(call, result);
    return result == SANITIZER_SUCCESS;
  }

  /// Loading the patches is itself reported as a module.
  static inline thread_local bool is_loading_patches_ = false;

  const SanitizerLibrary api_ = SanitizerLibrary::load();
  Listener& listener_;
  const bool keeps_cubins_;
  std::recursive_mutex patching_;
  /// It guards the members below, and is never held during a call that the driver may block.
  std::mutex mutex_;
  std::map<CUmodule, Module> modules_;
  std::map<CUmodule, std::string> cubins_;
  std::set<CUcontext> contexts_with_patches_;
  std::string problem_;
};

}  // namespace

Patcher& Patcher::start(Listener& listener, bool keeps_cubins) {
  return *new SanitizerPatcher(listener, keeps_cubins);
}

std::string Patcher::describe_library() { return SanitizerLibrary::load().path; }

}  // namespace gpuharness::instrument
