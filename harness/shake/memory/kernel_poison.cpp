#include "harness/shake/memory/kernel_poison.hpp"

#include <algorithm>
#include <bit>

#include "harness/intercept/graph_nodes.hpp"
#include "harness/intercept/kernel_info.hpp"
#include "harness/shake/memory/poison_ptx.hpp"

namespace gpuharness::shake {

/// Loads the kernels when they are first needed. Loading waits for the device.
std::optional<KernelPoison::Kernels> KernelPoison::kernels(CUstream next_work) {
  const intercept::Driver& driver = shaker_.driver;
  const std::uint64_t context = driver.current_context_id();
  std::unique_lock lock(mutex_);
  const auto known = by_context_id_.find(context);
  if (known != by_context_id_.end())
    return known->second.for_global != nullptr ? std::optional(known->second) : std::nullopt;
  lock.unlock();
  if (!shaker_.may_wait_before(next_work) || !shaker_.wait_until_idle()) return std::nullopt;

  Kernels made;
  CUmodule module = nullptr;
  const CUdevice device = driver.current_device().value_or(0);
  driver.device_attribute(&made.shared_bytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
                          device);
  driver.device_attribute(&made.multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device);
  if (driver.call("cuModuleLoadData", &module, poison_ptx) == CUDA_SUCCESS) {
    driver.call("cuModuleGetFunction", &made.for_shared, module, "gpuharness_own_poison_shared");
    driver.call("cuModuleGetFunction", &made.for_global, module, "gpuharness_own_poison_global");
    driver.call("cuFuncSetAttribute", made.for_shared,
                CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, made.shared_bytes);
  }
  lock.lock();
  by_context_id_[context] = made;
  return made.for_global != nullptr ? std::optional(made) : std::nullopt;
}

bool KernelPoison::is_due(const intercept::LaunchCall& call) {
  // A kernel before a dependent launch would keep that launch from overlapping its predecessor.
  if (call.is_graph || call.is_dependent) return false;
  const std::lock_guard lock(mutex_);
  Use& use = uses_[call.function];
  if (++use.launches == 1) {
    use.static_shared_bytes =
        intercept::kernel_attribute(call.function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  }
  if (call.shared_bytes == 0 && use.static_shared_bytes == 0) return false;
  return use.launches <= certain_launches || std::has_single_bit(use.launches);
}

/// The poison needs a multiprocessor to itself. It would never get one if another stream's kernel
/// had a block on each, and waited there for the launch that follows the poison.
bool KernelPoison::may_lack_room(CUstream stream) {
  if (shaker_.process.stream_captures.maybe_active()) return true;
  const std::lock_guard lock(mutex_);
  std::erase_if(streams_with_wide_work_, [&](CUstream other) {
    return other != stream && shaker_.driver.query_stream(other) != CUDA_ERROR_NOT_READY;
  });
  return streams_with_wide_work_.size() > streams_with_wide_work_.count(stream);
}

void KernelPoison::poison_shared(const intercept::LaunchCall& call) {
  if (!shaker_.disturbances.admit(settings::Shake::memory, journal::Operation::launch, 0, &call))
    return;
  const intercept::InternalCalls internal;
  const auto found = may_lack_room(call.stream) ? std::nullopt : kernels(call.stream);
  if (!found) {
    ++unpoisoned_launches_;
    return;
  }
  auto bytes = static_cast<unsigned>(found->shared_bytes);
  void* argument = &bytes;
  shaker_.driver.call("cuLaunchKernel", found->for_shared, 2U * found->multiprocessors, 1U, 1U,
                      1024U, 1U, 1U, bytes, call.stream, &argument, nullptr);
}

CUresult KernelPoison::launch(const intercept::LaunchCall& call, intercept::Next next) {
  if (is_due(call)) poison_shared(call);
  const CUresult result = next();
  constexpr std::uint64_t fewest_multiprocessors = 8;
  const bool is_wide = call.is_graph || intercept::volume(call.grid) >= fewest_multiprocessors;
  if (result == CUDA_SUCCESS && is_wide) {
    const std::lock_guard lock(mutex_);
    streams_with_wide_work_.insert(call.stream);
  }
  return result;
}

void KernelPoison::poison_node(CUgraph graph, CUgraphNode allocation, const Kernels& kernels) {
  const intercept::Driver& driver = shaker_.driver;
  std::size_t count = 0;
  driver.call("cuGraphNodeGetDependentNodes", allocation, nullptr, &count);
  std::vector<CUgraphNode> users(count);
  if (count > 0) driver.call("cuGraphNodeGetDependentNodes", allocation, users.data(), &count);
  // A graph may be instantiated several times.
  const bool has_poison = std::any_of(users.begin(), users.end(), [&](CUgraphNode user) {
    CUDA_KERNEL_NODE_PARAMS kernel{};
    return driver.call("cuGraphKernelNodeGetParams_v2", user, &kernel) == CUDA_SUCCESS &&
           kernel.func == kernels.for_global;
  });
  CUDA_MEM_ALLOC_NODE_PARAMS memory{};
  driver.call("cuGraphMemAllocNodeGetParams", allocation, &memory);
  if (has_poison || !shaker_.disturbances.admit(settings::Shake::memory,
                                                journal::Operation::allocation, memory.bytesize))
    return;

  std::array<void*, 2> arguments{&memory.dptr, &memory.bytesize};
  const auto blocks =
      static_cast<unsigned>(std::min<std::size_t>(memory.bytesize / 4096 + 1, 4096));
  const CUDA_KERNEL_NODE_PARAMS fill{kernels.for_global, blocks, 1, 1, 256, 1, 1, 0,
                                     arguments.data()};
  CUgraphNode poison = nullptr;
  if (driver.call("cuGraphAddKernelNode_v2", &poison, graph, &allocation, std::size_t{1}, &fill) !=
      CUDA_SUCCESS) {
    ++unpoisoned_nodes_;
    return;
  }
  for (CUgraphNode user : users)
    driver.call("cuGraphAddDependencies", graph, &poison, &user, std::size_t{1});
}

void KernelPoison::prepare_graph(CUgraph graph) {
  const intercept::InternalCalls internal;
  for (auto [node, type] : intercept::all_nodes_of(graph, shaker_.driver)) {
    if (type != CU_GRAPH_NODE_TYPE_MEM_ALLOC) continue;
    if (const auto found = kernels(shaker_.hold.held_stream())) {
      poison_node(graph, node, *found);
    } else {
      ++unpoisoned_nodes_;
    }
  }
}

void KernelPoison::forget_stream(CUstream stream) {
  const std::lock_guard lock(mutex_);
  streams_with_wide_work_.erase(stream);
}

CUresult KernelPoison::destroy_context(const intercept::DestroyContextCall& /*call*/,
                                       intercept::Next next) {
  std::unique_lock lock(mutex_);
  streams_with_wide_work_.clear();
  lock.unlock();
  return next();
}

void KernelPoison::begin_case(const std::string& /*name*/, bool /*is_replay_target*/) {
  const std::lock_guard lock(mutex_);
  uses_.clear();
}

void KernelPoison::end_case() {
  shaker_.note_left_alone(unpoisoned_launches_, "launch", "launches",
                          "got no poison in shared memory, because other work was running");
  shaker_.note_left_alone(unpoisoned_nodes_, "allocation", "allocations",
                          "of a graph got no poison");
}

}  // namespace gpuharness::shake
