#include "harness/instrument/store_watch.hpp"

#include <algorithm>
#include <atomic>
#include <limits>
#include <stdexcept>
#include <utility>

#include "harness/instrument/patched_modules.hpp"
#include "harness/intercept/driver.hpp"
#include "harness/intercept/kernel_module.hpp"

namespace gpuharness::instrument {
namespace {

class SanitizerStoreWatch final : public StoreWatch {
 public:
  explicit SanitizerStoreWatch(bool for_graphs) : for_graphs_(for_graphs) {
    Sanitizer_SubscriberHandle subscriber = nullptr;
    if (const auto result = api_.subscribe(&subscriber, on_event, this);
        result != SANITIZER_SUCCESS)
      throw std::runtime_error(api_.failure_text("sanitizerSubscribe", result));
    for (const auto domain :
         {SANITIZER_CB_DOMAIN_RESOURCE, SANITIZER_CB_DOMAIN_LAUNCH, SANITIZER_CB_DOMAIN_GRAPHS}) {
      modules_.check("sanitizerEnableDomain", api_.enable_domain(1, subscriber, domain));
    }
  }

  void watch(std::uint64_t address, std::uint64_t bytes) override {
    const intercept::InternalCalls internal;
    header_ = {address, address + bytes, 0, std::numeric_limits<std::uint64_t>::max(), 0};
    if (log_ == 0 && driver_.call("cuMemAlloc_v2", &log_, sizeof(StoreLog)) != CUDA_SUCCESS) {
      modules_.check("cuMemAlloc", SANITIZER_ERROR_OUT_OF_MEMORY);
      return;
    }
    driver_.call("cuMemcpy", log_, &header_, sizeof header_);
    driver_.synchronize_context();
    CUcontext context = nullptr;
    driver_.current_context(&context);
    watched_context_ = context;
  }

  void stop() override { watched_context_ = nullptr; }

  void prepare(const intercept::LaunchCall& launch) override {
    modules_.patch(intercept::module_of(launch));
  }

  SeenStores take() override {
    const intercept::InternalCalls internal;
    reported_kernels_ = std::exchange(kernels_, {});
    driver_.call("cuMemcpy", &header_, log_, sizeof header_);
    SeenStores seen{header_.count,
                    {},
                    header_.untouched_begin,
                    header_.untouched_end,
                    !reported_kernels_.empty()};
    if (seen.count == 0) return seen;
    seen.latest.resize(std::min<std::uint64_t>(seen.count, StoreLog::capacity));
    driver_.call("cuMemcpy", seen.latest.data(), log_ + offsetof(StoreLog, latest),
                 seen.latest.size() * sizeof(LoggedStore));
    const auto oldest = static_cast<std::ptrdiff_t>(seen.count % seen.latest.size());
    std::rotate(seen.latest.begin(), seen.latest.begin() + oldest, seen.latest.end());
    header_.count = 0;
    driver_.call("cuMemcpy", log_, &header_, sizeof header_);
    driver_.synchronize_context();
    return seen;
  }

  std::optional<CodePlace> locate(std::uint64_t pc) override {
    for (const bool in_callees : {false, true}) {
      for (const auto& [module, symbol] : reported_kernels_) {
        auto place = modules_.locate(module, symbol, pc, in_callees);
        if (!place) continue;
        if (!in_callees || reported_kernels_.size() == 1) place->kernel = symbol;
        return place;
      }
    }
    return std::nullopt;
  }

  std::string problem() override { return modules_.problem(); }

 private:
  static void on_event(void* self, Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id,
                       const void* data) {
    auto& watch = *static_cast<SanitizerStoreWatch*>(self);
    if (domain == SANITIZER_CB_DOMAIN_RESOURCE) {
      watch.on_resource(id, data);
    } else if (domain == SANITIZER_CB_DOMAIN_LAUNCH && id == SANITIZER_CBID_LAUNCH_BEGIN) {
      const auto& launch = *static_cast<const Sanitizer_LaunchData*>(data);
      watch.api_.set_kernel_data(launch.function, watch.log_for(launch));
    } else if (domain == SANITIZER_CB_DOMAIN_GRAPHS &&
               id == SANITIZER_CBID_GRAPHS_NODE_LAUNCH_BEGIN) {
      watch.on_graph_node(*static_cast<const Sanitizer_GraphNodeLaunchData*>(data));
    }
  }

  void on_resource(Sanitizer_CallbackId id, const void* data) {
    if (id == SANITIZER_CBID_RESOURCE_MODULE_LOADED) {
      const auto& loaded = *static_cast<const Sanitizer_ResourceModuleData*>(data);
      modules_.add(loaded);
      if (for_graphs_) modules_.patch(loaded.module);
    } else if (id == SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
      CUcontext context = static_cast<const Sanitizer_ResourceContextData*>(data)->context;
      modules_.forget_context(context);
      watched_context_.compare_exchange_strong(context, nullptr);
    }
  }

  void on_graph_node(const Sanitizer_GraphNodeLaunchData& node) {
    if (node.nodeType != CU_GRAPH_NODE_TYPE_KERNEL) return;
    const Sanitizer_LaunchData& launch = node.launchData;
    api_.set_launch_data(launch.hLaunch, launch.function, launch.hStream, log_for(launch));
  }

  /// Gives null for a launch that is not watched, for which the patch then does nothing.
  const void* log_for(const Sanitizer_LaunchData& launch) {
    if (launch.context != watched_context_ || launch.functionName == nullptr) return nullptr;
    if (!modules_.is_patched(launch.module)) return nullptr;
    kernels_.emplace(launch.module, launch.functionName);
    return reinterpret_cast<const void*>(log_);  // NOLINT(performance-no-int-to-ptr)
  }

  using Kernels = std::set<std::pair<CUmodule, std::string>>;

  const intercept::Driver& driver_ = intercept::Driver::installed();
  const SanitizerLibrary api_ = SanitizerLibrary::load();
  const bool for_graphs_;
  PatchedModules modules_{api_};
  std::atomic<CUcontext> watched_context_{nullptr};
  CUdeviceptr log_ = 0;
  StoreLogHeader header_{};
  // The caller lets only one launch run at a time, so these need no lock.
  Kernels kernels_;
  Kernels reported_kernels_;
};

}  // namespace

StoreWatch& StoreWatch::start(bool for_graphs) { return *new SanitizerStoreWatch(for_graphs); }

std::string StoreWatch::describe_library() { return SanitizerLibrary::load().path; }

}  // namespace gpuharness::instrument
