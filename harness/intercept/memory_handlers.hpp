#pragma once

#include "harness/intercept/array_size.hpp"
#include "harness/intercept/entry_point_handlers.hpp"

/// The handlers for memory that the program knows by a handle and not by an address, and for the
/// memory of graphs. Each turns its calls into the chain's plain allocations and releases.
namespace gpuharness::intercept::handlers {

/// The driver rejects a null descriptor, so the size does not matter then.
template <class Descriptor>
Descriptor value_or_empty(const Descriptor* descriptor) {
  return descriptor != nullptr ? *descriptor : Descriptor{};
}

inline CUresult allocate_2d_array(CUresult (*original)(CUdeviceptr*, const CUDA_ARRAY_DESCRIPTOR*),
                                  bool /*per_thread*/, CUdeviceptr* handle,
                                  const CUDA_ARRAY_DESCRIPTOR* descriptor) {
  const auto bytes = array_bytes(value_or_empty(descriptor));
  return process->chain.allocate({.address = handle, .bytes = bytes, .is_addressable = false},
                                 [&] { return original(handle, descriptor); });
}

template <class... Levels>
CUresult allocate_array(CUresult (*original)(CUdeviceptr*, const CUDA_ARRAY3D_DESCRIPTOR*,
                                             Levels...),
                        bool /*per_thread*/, CUdeviceptr* handle,
                        const CUDA_ARRAY3D_DESCRIPTOR* descriptor, Levels... levels) {
  const auto bytes = array_bytes(value_or_empty(descriptor), levels...);
  return process->chain.allocate({.address = handle, .bytes = bytes, .is_addressable = false},
                                 [&] { return original(handle, descriptor, levels...); });
}

inline CUresult release_array(CUresult (*original)(CUdeviceptr), bool /*per_thread*/,
                              CUdeviceptr handle) {
  return process->chain.release({.address = handle, .is_addressable = false},
                                [&] { return original(handle); });
}

inline CUresult allocate_physical(CUresult (*original)(PhysicalMemory::Handle*, std::size_t,
                                                       const CUmemAllocationProp*, std::uint64_t),
                                  bool /*per_thread*/, PhysicalMemory::Handle* handle,
                                  std::size_t bytes, const CUmemAllocationProp* properties,
                                  std::uint64_t flags) {
  CUdeviceptr id = 0;
  const AllocationCall call{.address = &id,
                            .bytes = bytes,
                            .kind = physical_kind(value_or_empty(properties)),
                            .is_addressable = false};
  return process->chain.allocate(call, [&] {
    const CUresult result = original(handle, bytes, properties, flags);
    if (result != CUDA_SUCCESS) return result;
    // Another process may write shareable memory before this one has mapped it.
    const bool is_private = properties->requestedHandleTypes == CU_MEM_HANDLE_TYPE_NONE;
    id = process->physical_memory.create(*handle, is_private ? bytes : 0);
    return result;
  });
}

inline CUresult retain_physical(CUresult (*original)(PhysicalMemory::Handle*, void*),
                                bool /*per_thread*/, PhysicalMemory::Handle* handle,
                                void* address) {
  const CUresult result = original(handle, address);
  if (result == CUDA_SUCCESS) process->physical_memory.retain(*handle);
  return result;
}

inline CUresult map_physical(CUresult (*original)(CUdeviceptr, std::size_t, std::size_t,
                                                  PhysicalMemory::Handle, std::uint64_t),
                             bool /*per_thread*/, CUdeviceptr address, std::size_t bytes,
                             std::size_t offset, PhysicalMemory::Handle handle,
                             std::uint64_t flags) {
  const CUresult result = original(address, bytes, offset, handle, flags);
  if (result == CUDA_SUCCESS) process->physical_memory.map(address, handle);
  return result;
}

inline CUresult grant_access(CUresult (*original)(CUdeviceptr, std::size_t, const CUmemAccessDesc*,
                                                  std::size_t),
                             bool /*per_thread*/, CUdeviceptr address, std::size_t bytes,
                             const CUmemAccessDesc* grants, std::size_t count) {
  const CUresult result = original(address, bytes, grants, count);
  if (result != CUDA_SUCCESS || process->chain.is_bypassed()) return result;
  const auto device = Driver::installed().current_device();
  const bool is_writable = std::any_of(grants, grants + count, [&](const CUmemAccessDesc& grant) {
    return grant.flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE &&
           grant.location.type == CU_MEM_LOCATION_TYPE_DEVICE && device == grant.location.id;
  });
  for (const auto& [start, size] : process->physical_memory.take_unused(address, bytes)) {
    if (is_writable) process->chain.tell(&Interceptor::note_mapping, NewMapping{start, size});
  }
  return result;
}

inline void report_releases(const PhysicalMemory::Ids& ids) {
  for (const auto id : ids)
    process->chain.release({.address = id, .is_addressable = false}, already_done);
}

inline CUresult release_physical(CUresult (*original)(PhysicalMemory::Handle), bool /*per_thread*/,
                                 PhysicalMemory::Handle handle) {
  const CUresult result = original(handle);
  if (result == CUDA_SUCCESS) report_releases(process->physical_memory.release(handle));
  return result;
}

inline CUresult unmap_physical(CUresult (*original)(CUdeviceptr, std::size_t), bool /*per_thread*/,
                               CUdeviceptr address, std::size_t bytes) {
  const CUresult result = original(address, bytes);
  if (result == CUDA_SUCCESS) report_releases(process->physical_memory.unmap(address, bytes));
  return result;
}

template <class... Rest>
CUresult instantiate_graph(CUresult (*original)(CUgraphExec*, CUgraph, Rest...),
                           bool /*per_thread*/, CUgraphExec* executable, CUgraph graph,
                           Rest... rest) {
  process->chain.tell(&Interceptor::prepare_graph, graph);
  const CUresult result = reserve(original, false, executable, graph, rest...);
  if (result == CUDA_SUCCESS && !process->chain.is_bypassed()) {
    process->graph_memory.instantiated(*executable,
                                       GraphMemory::nodes_of(graph, Driver::installed()));
    if ((process->chain.groups() & copy_calls) != 0)
      process->graph_copies.instantiated(*executable, graph, Driver::installed());
  }
  return result;
}

inline CUresult update_graph(CUresult (*original)(CUgraphExec, CUgraph, void*), bool /*per_thread*/,
                             CUgraphExec executable, CUgraph graph, void* outcome) {
  process->chain.tell(&Interceptor::prepare_graph, graph);
  const CUresult result = original(executable, graph, outcome);
  if (result == CUDA_SUCCESS && process->graph_memory.has_nodes(executable))
    process->graph_memory.instantiated(executable,
                                       GraphMemory::nodes_of(graph, Driver::installed()));
  return result;
}

}  // namespace gpuharness::intercept::handlers
