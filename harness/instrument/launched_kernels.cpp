#include "harness/instrument/launched_kernels.hpp"

#include <utility>

#include "harness/intercept/kernel_module.hpp"

namespace gpuharness::instrument {

LaunchedKernels::LaunchedKernels(Patcher::Hook hook, bool for_graphs)
    : hook_(hook), for_graphs_(for_graphs), patcher_(Patcher::start(*this, true)) {}

void LaunchedKernels::patch(CUmodule module) {
  const auto known = patcher_.module(module);
  if (known && known->hooks == 0) patcher_.patch(module, {&hook_, 1});
}

void LaunchedKernels::prepare(const intercept::LaunchCall& launch) {
  patch(intercept::module_of(launch));
}

void LaunchedKernels::module_loaded(CUmodule module) {
  if (for_graphs_) patch(module);
}

void LaunchedKernels::context_ends(CUcontext context) {
  watched_context_.compare_exchange_strong(context, nullptr);
}

void LaunchedKernels::watch_with(CUdeviceptr log) {
  const intercept::InternalCalls internal;
  CUcontext context = nullptr;
  intercept::Driver::installed().current_context(&context);
  watched_log_ = log;
  watched_context_ = context;
}

/// Gives null for a launch that is not watched, for which the hook then does nothing.
const void* LaunchedKernels::data_for_launch(CUcontext context, CUmodule module,
                                             const char* symbol) {
  const auto known = patcher_.module(module);
  if (context != watched_context_ || !known || known->hooks == 0) return nullptr;
  kernels_.emplace(module, symbol);
  return reinterpret_cast<const void*>(watched_log_);  // NOLINT(performance-no-int-to-ptr)
}

bool LaunchedKernels::end_launch() {
  reported_kernels_ = std::exchange(kernels_, {});
  return !reported_kernels_.empty();
}

std::optional<CodePlace> LaunchedKernels::locate(std::uint64_t pc) {
  for (const bool in_callees : {false, true}) {
    for (const auto& [module, symbol] : reported_kernels_) {
      auto place = patcher_.locate(module, symbol, pc, in_callees);
      if (!place) continue;
      if (!in_callees || reported_kernels_.size() == 1) place->kernel = symbol;
      return place;
    }
  }
  return std::nullopt;
}

}  // namespace gpuharness::instrument
