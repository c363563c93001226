#include "harness/capture/indirect_memory.hpp"

#include "common/os/clock.hpp"
#include "harness/capture/callback_parameters.hpp"
#include "harness/intercept/array_size.hpp"

namespace gpuharness::capture {

using intercept::Role;

void IndirectMemory::before_call(Role role, const CUpti_CallbackData& call) {
  const bool has_memory_nodes = role == Role::launch_graph &&
                                graphs_.has_nodes(parameters_in<cuGraphLaunch_params>(call).hGraph);
  if (takes_memory_handle(role) || has_memory_nodes)
    attribution_.hide(call.correlationId, Attribution::memory);
}

void IndirectMemory::record_release(std::uint64_t address, const CUpti_CallbackData& call) {
  sink_.append(journal::Memory{.time = os::now_ns(),
                               .address = address,
                               .correlation = call.correlationId,
                               .change = journal::MemoryChange::release});
}

void IndirectMemory::record_allocation(std::uint64_t address, std::uint64_t bytes,
                                       const CUpti_CallbackData& call) {
  journal::Memory allocation{os::now_ns(), address, bytes, call.correlationId};
  cupti_.context_id(call.context, &allocation.context);
  if (bytes > 0) sink_.append(allocation);
}

bool IndirectMemory::after_array_call(Role role, const CUpti_CallbackData& call) {
  const auto record = [&](const auto* handle, std::uint64_t bytes) {
    record_allocation(reinterpret_cast<std::uintptr_t>(handle), bytes, call);
  };
  if (role == Role::allocate_2d_array) {
    const auto& create = parameters_in<cuArrayCreate_v2_params>(call);
    record(*create.pHandle, intercept::array_bytes(*create.pAllocateArray));
  } else if (role == Role::allocate_array) {
    const auto& create = parameters_in<cuArray3DCreate_v2_params>(call);
    record(*create.pHandle, intercept::array_bytes(*create.pAllocateArray));
  } else if (role == Role::allocate_mipmapped_array) {
    const auto& create = parameters_in<cuMipmappedArrayCreate_params>(call);
    record(*create.pHandle,
           intercept::array_bytes(*create.pMipmappedArrayDesc, create.numMipmapLevels));
  } else {
    record_release(
        reinterpret_cast<std::uintptr_t>(parameters_in<cuArrayDestroy_params>(call).hArray), call);
  }
  return role != Role::release_array;
}

bool IndirectMemory::after_graph_launch(const CUpti_CallbackData& call) {
  bool allocated = false;
  for (const auto& node : graphs_.launched(parameters_in<cuGraphLaunch_params>(call).hGraph)) {
    if (node.bytes == 0) {
      record_release(node.address, call);
      continue;
    }
    record_allocation(node.address, node.bytes, call);
    allocated = true;
  }
  return allocated;
}

bool IndirectMemory::after_call(Role role, const CUpti_CallbackData& call) {
  intercept::PhysicalMemory::Ids freed;
  if (role == Role::launch_graph) return after_graph_launch(call);
  if (role >= Role::allocate_2d_array && role <= Role::release_array)
    return after_array_call(role, call);
  if (role == Role::allocate_physical) {
    const auto& create = parameters_in<cuMemCreate_params>(call);
    sink_.append(journal::Memory{.time = os::now_ns(),
                                 .address = physical_.create(*create.handle),
                                 .bytes = create.size,
                                 .correlation = call.correlationId,
                                 .kind = intercept::physical_kind(*create.prop)});
    return true;
  }
  if (role == Role::retain_physical) {
    physical_.retain(*parameters_in<cuMemRetainAllocationHandle_params>(call).handle);
  } else if (role == Role::map_physical) {
    const auto& map = parameters_in<cuMemMap_params>(call);
    physical_.map(map.ptr, map.handle);
  } else if (role == Role::unmap_physical) {
    const auto& unmap = parameters_in<cuMemUnmap_params>(call);
    freed = physical_.unmap(unmap.ptr, unmap.size);
  } else if (role == Role::release_physical) {
    freed = physical_.release(parameters_in<cuMemRelease_params>(call).handle);
  } else if (role == Role::instantiate_graph) {
    // Every variant of this call begins with the same two parameters, as does every release below.
    const auto& graph = parameters_in<cuGraphInstantiateWithFlags_params>(call);
    graphs_.instantiated(*graph.phGraphExec, intercept::GraphMemory::nodes_of(
                                                 graph.hGraph, intercept::Driver::installed()));
  } else if (role == Role::update_graph) {
    const auto& update = parameters_in<cuGraphExecUpdate_v2_params>(call);
    if (graphs_.has_nodes(update.hGraphExec))
      graphs_.instantiated(update.hGraphExec, intercept::GraphMemory::nodes_of(
                                                  update.hGraph, intercept::Driver::installed()));
  } else if (role == Role::release) {
    const CUdeviceptr address = parameters_in<cuMemFree_v2_params>(call).dptr;
    if (graphs_.freed(address)) freed = {address};
  }
  for (const auto address : freed) record_release(address, call);
  return false;
}

}  // namespace gpuharness::capture
