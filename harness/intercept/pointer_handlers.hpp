#pragma once

#include "harness/intercept/entry_point_handlers.hpp"
#include "harness/intercept/redirection.hpp"

/// The handlers for the calls through which a program could notice that its memory has been moved.
/// They are installed only if ProcessState::moved_memory is set.
namespace gpuharness::intercept::handlers {

inline std::optional<MovedMemory::Allocation> moved_allocation_holding(CUdeviceptr address) {
  if (process->chain.is_bypassed()) return std::nullopt;
  return process->moved_memory->allocation_holding(address);
}

/// The driver still knows freed memory that is held back, so it is asked about other memory that
/// is none of its own.
inline CUdeviceptr address_to_ask_about(CUdeviceptr address) {
  static const char unknown_to_cuda = 0;
  const bool is_freed =
      !process->chain.is_bypassed() && process->moved_memory->is_held_back(address);
  return is_freed ? reinterpret_cast<CUdeviceptr>(&unknown_to_cuda) : address;
}

inline CUresult get_address_range(CUresult (*original)(CUdeviceptr*, std::size_t*, CUdeviceptr),
                                  bool /*per_thread*/, CUdeviceptr* start, std::size_t* bytes,
                                  CUdeviceptr address) {
  const CUresult result = original(start, bytes, address_to_ask_about(address));
  const auto moved = moved_allocation_holding(address);
  if (result != CUDA_SUCCESS || !moved) return result;
  if (start != nullptr) *start = moved->address;
  if (bytes != nullptr) *bytes = moved->bytes;
  return result;
}

inline void correct_attribute(CUpointer_attribute attribute, void* value,
                              const MovedMemory::Allocation& moved) {
  if (attribute == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR) {
    *static_cast<CUdeviceptr*>(value) = moved.address;
  } else if (attribute == CU_POINTER_ATTRIBUTE_RANGE_SIZE) {
    *static_cast<std::size_t*>(value) = moved.bytes;
  } else if (attribute == CU_POINTER_ATTRIBUTE_CONTEXT ||
             attribute == CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE ||
             attribute == CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE) {
    const InternalCalls internal;
    if (moved.drivers_own != 0) {
      Driver::installed().call("cuPointerGetAttribute", value, attribute, moved.drivers_own);
    } else if (attribute == CU_POINTER_ATTRIBUTE_CONTEXT) {
      *static_cast<CUcontext*>(value) = moved.context;
    } else if (attribute == CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE) {
      *static_cast<bool*>(value) = true;
    }
  }
}

inline CUresult get_pointer_attribute(CUresult (*original)(void*, CUpointer_attribute, CUdeviceptr),
                                      bool /*per_thread*/, void* value,
                                      CUpointer_attribute attribute, CUdeviceptr address) {
  const CUresult result = original(value, attribute, address_to_ask_about(address));
  if (const auto moved = moved_allocation_holding(address); moved && result == CUDA_SUCCESS)
    correct_attribute(attribute, value, *moved);
  return result;
}

inline CUresult get_pointer_attributes(
    CUresult (*original)(unsigned, CUpointer_attribute*, void**, CUdeviceptr), bool /*per_thread*/,
    unsigned count, CUpointer_attribute* attributes, void** values, CUdeviceptr address) {
  const CUresult result = original(count, attributes, values, address_to_ask_about(address));
  if (const auto moved = moved_allocation_holding(address); moved && result == CUDA_SUCCESS) {
    for (unsigned i = 0; i < count; ++i) correct_attribute(attributes[i], values[i], *moved);
  }
  return result;
}

/// The driver accepts only a whole allocation here, for which a size of 0 stands.
inline CUresult attach_managed(CUresult (*original)(CUstream, CUdeviceptr, std::size_t, unsigned),
                               bool /*per_thread*/, CUstream stream, CUdeviceptr address,
                               std::size_t bytes, unsigned flags) {
  const auto moved = moved_allocation_holding(address);
  const bool is_whole = moved && moved->drivers_own != 0 && address == moved->address &&
                        (bytes == 0 || bytes == moved->bytes);
  return is_whole ? original(stream, moved->drivers_own, 0, flags)
                  : original(stream, address, bytes, flags);
}

inline CUresult get_memory_info(CUresult (*original)(std::size_t*, std::size_t*),
                                bool /*per_thread*/, std::size_t* free, std::size_t* total) {
  if (!process->chain.is_bypassed()) process->moved_memory->release_spare_memory();
  return original(free, total);
}

inline void require_unmoved(const char* call, CUdeviceptr address) {
  if (!process->chain.is_bypassed()) process->moved_memory->require_unmoved(call, address);
}

/// For a call that hands the allocation at its second parameter to another process or driver.
template <SymbolName Call, class... Rest>
CUresult export_pointer(CUresult (*original)(void*, CUdeviceptr, Rest...), bool /*per_thread*/,
                        void* handle, CUdeviceptr address, Rest... rest) {
  if (address != 0) require_unmoved(Call.text.data(), address);
  return original(handle, address, rest...);
}

inline CUresult set_pointer_attribute(CUresult (*original)(void*, CUpointer_attribute, CUdeviceptr),
                                      bool /*per_thread*/, void* value,
                                      CUpointer_attribute attribute, CUdeviceptr address) {
  const CUresult result = original(value, attribute, address);
  if (result != CUDA_SUCCESS && address != 0) require_unmoved("cuPointerSetAttribute", address);
  return result;
}

template <SymbolName Call, class... Args>
CUresult share_with_peer(CUresult (*original)(Args...), bool /*per_thread*/, Args... args) {
  require_unmoved(Call.text.data(), 0);
  return original(args...);
}

/// A texture needs more alignment than cudaMalloc promises, though no more than it really gives.
inline CUresult create_texture(CUresult (*original)(void*, const CUDA_RESOURCE_DESC*, void*, void*),
                               bool /*per_thread*/, void* texture,
                               const CUDA_RESOURCE_DESC* resource, void* sampling, void* view) {
  constexpr CUdeviceptr texture_alignment = 512;
  const bool is_linear = resource != nullptr && (resource->resType == CU_RESOURCE_TYPE_LINEAR ||
                                                 resource->resType == CU_RESOURCE_TYPE_PITCH2D);
  // The address comes first in both of these kinds.
  const auto moved =
      is_linear ? moved_allocation_holding(resource->res.linear.devPtr) : std::nullopt;
  if (moved && moved->address % texture_alignment != 0)
    require_unmoved("cuTexObjectCreate", moved->address);
  return original(texture, resource, sampling, view);
}

}  // namespace gpuharness::intercept::handlers
