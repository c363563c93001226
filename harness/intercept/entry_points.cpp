#include "harness/intercept/entry_points.hpp"

#include "harness/intercept/copy_handlers.hpp"
#include "harness/intercept/pointer_handlers.hpp"
#include "harness/intercept/redirection.hpp"

namespace gpuharness::intercept {
namespace {

using journal::MemoryKind;

struct EntryPoint {
  std::string_view symbol;  ///< A final '*' stands for any rest of the name.
  Role role;
  void (*redirect)() = nullptr;  ///< Null for an entry point that only CUPTI's callbacks look at.
};

template <SymbolName Symbol, auto Handler>
constexpr EntryPoint redirected(Role role) {
  return {Symbol.text.data(), role, &Redirection<Symbol, Handler>::install};
}

/// Stands for any integer or pointer parameter that a handler only passes on.
using Word = std::uintptr_t;

// clang-format off
constexpr std::array entry_points = std::to_array<EntryPoint>({
    redirected<"cuLaunchKernel", &handlers::launch_kernel<void**>>(Role::launch_kernel),
    redirected<"cuLaunchCooperativeKernel", &handlers::launch_kernel<>>(Role::launch_kernel),
    redirected<"cuLaunchKernelEx", &handlers::launch_with_config>(Role::launch_with_config),
    redirected<"cuGraphLaunch", &handlers::launch_graph>(Role::launch_graph),

    redirected<"cuStreamBeginCapture_v2", &handlers::begin_capture<CUstream, int>>(Role::begin_capture),
    redirected<"cuStreamBeginCaptureToGraph", &handlers::begin_capture<CUstream, Word, Word, Word, Word, int>>(Role::begin_capture),
    {"cuStreamBeginCapture*", Role::begin_capture},
    redirected<"cuStreamEndCapture", &handlers::end_capture>(Role::end_capture),
    redirected<"cuStreamDestroy_v2", &handlers::destroy_stream>(Role::destroy_stream),
    {"cuGraphConditionalHandleCreate", Role::create_conditional_node},
    redirected<"cuGraphInstantiateWithFlags", &handlers::instantiate_graph<Word>>(Role::instantiate_graph),
    redirected<"cuGraphInstantiateWithParams", &handlers::instantiate_graph<Word>>(Role::instantiate_graph),
    redirected<"cuGraphInstantiate_v2", &handlers::instantiate_graph<Word, Word, Word>>(Role::instantiate_graph),
    redirected<"cuGraphExecUpdate_v2", &handlers::update_graph>(Role::update_graph),
    redirected<"cuGraphUpload", &handlers::upload_graph>(Role::upload_graph),

    redirected<"cuLibraryGetKernel", &handlers::get_kernel<true>>(Role::get_kernel),
    redirected<"cuModuleGetFunction", &handlers::get_kernel<false>>(Role::get_kernel),
    redirected<"cuKernelGetFunction", &handlers::get_function_of_kernel>(Role::get_kernel),
    redirected<"cuModuleUnload", &handlers::unload_code>(Role::unload_code),
    redirected<"cuLibraryUnload", &handlers::unload_code>(Role::unload_code),

    redirected<"cuMemAlloc_v2", &handlers::allocate<MemoryKind::device>>(Role::allocate),
    redirected<"cuMemAllocManaged", &handlers::allocate<MemoryKind::managed, unsigned>>(Role::allocate_managed),
    redirected<"cuMemHostAlloc", &handlers::allocate<MemoryKind::pinned, unsigned>>(Role::allocate),
    redirected<"cuMemAllocHost_v2", &handlers::allocate<MemoryKind::pinned>>(Role::allocate),
    redirected<"cuMemAllocPitch_v2", &handlers::allocate_pitched>(Role::allocate),
    redirected<"cuMemAllocAsync", &handlers::allocate_in_stream<CUstream>>(Role::allocate),
    redirected<"cuMemAllocFromPoolAsync", &handlers::allocate_in_stream<CUmemoryPool, CUstream>>(Role::allocate),
    {"cuMemAlloc*", Role::allocate},
    redirected<"cuMemFree_v2", &handlers::release<false>>(Role::release),
    redirected<"cuMemFreeHost", &handlers::release<true>>(Role::release),
    redirected<"cuMemFreeAsync", &handlers::release_in_stream>(Role::release),

    redirected<"cuDevicePrimaryCtxRetain", &handlers::reserve<Word, Word>>(Role::reserve),
    redirected<"cuCtxCreate_v2", &handlers::reserve<Word, Word, Word>>(Role::reserve),
    redirected<"cuCtxCreate_v3", &handlers::reserve<Word, Word, Word, Word, Word>>(Role::reserve),
    redirected<"cuCtxCreate_v4", &handlers::reserve<Word, Word, Word, Word>>(Role::reserve),
    redirected<"cuCtxSetLimit", &handlers::reserve<Word, Word>>(Role::reserve),
    redirected<"cuModuleLoadData", &handlers::reserve<Word, Word>>(Role::reserve),
    redirected<"cuModuleLoadDataEx", &handlers::reserve<Word, Word, Word, Word, Word>>(Role::reserve),
    redirected<"cuLibraryGetModule", &handlers::reserve<Word, Word>>(Role::reserve),
    redirected<"cuStreamCreate", &handlers::reserve<Word, Word>>(Role::reserve),

    redirected<"cuArrayCreate_v2", &handlers::allocate_2d_array>(Role::allocate_2d_array),
    redirected<"cuArray3DCreate_v2", &handlers::allocate_array<>>(Role::allocate_array),
    redirected<"cuMipmappedArrayCreate", &handlers::allocate_array<unsigned>>(Role::allocate_mipmapped_array),
    redirected<"cuArrayDestroy", &handlers::release_array>(Role::release_array),
    redirected<"cuMipmappedArrayDestroy", &handlers::release_array>(Role::release_array),

    redirected<"cuMemCreate", &handlers::allocate_physical>(Role::allocate_physical),
    redirected<"cuMemRetainAllocationHandle", &handlers::retain_physical>(Role::retain_physical),
    redirected<"cuMemMap", &handlers::map_physical>(Role::map_physical),
    redirected<"cuMemSetAccess", &handlers::grant_access>(Role::grant_access),
    redirected<"cuMemUnmap", &handlers::unmap_physical>(Role::unmap_physical),
    redirected<"cuMemRelease", &handlers::release_physical>(Role::release_physical),

    redirected<"cuMemcpyAsync", &handlers::copy<CUstream>>(Role::copy),
    redirected<"cuMemcpyHtoDAsync_v2", &handlers::copy<CUstream>>(Role::copy),
    redirected<"cuMemcpyDtoHAsync_v2", &handlers::copy<CUstream>>(Role::copy),
    redirected<"cuMemcpyDtoDAsync_v2", &handlers::copy<CUstream>>(Role::copy),
    redirected<"cuMemcpy2DAsync_v2", &handlers::copy_pitched<CUDA_MEMCPY2D, CUstream>>(Role::copy),
    redirected<"cuMemcpy3DAsync_v2", &handlers::copy_pitched<CUDA_MEMCPY3D, CUstream>>(Role::copy),
    redirected<"cuMemcpyPeerAsync", &handlers::copy_peer<CUstream>>(Role::copy),
    redirected<"cuMemsetD8Async", &handlers::memset<std::uint8_t, CUstream>>(Role::memset),
    redirected<"cuMemsetD32Async", &handlers::memset<std::uint32_t, CUstream>>(Role::memset),
    redirected<"cuMemcpy", &handlers::copy<>>(Role::other_copy),
    redirected<"cuMemcpyHtoD_v2", &handlers::copy<>>(Role::other_copy),
    redirected<"cuMemcpyDtoH_v2", &handlers::copy<>>(Role::other_copy),
    redirected<"cuMemcpyDtoD_v2", &handlers::copy<>>(Role::other_copy),
    redirected<"cuMemcpy2D_v2", &handlers::copy_pitched<CUDA_MEMCPY2D>>(Role::other_copy),
    redirected<"cuMemcpy2DUnaligned_v2", &handlers::copy_pitched<CUDA_MEMCPY2D>>(Role::other_copy),
    redirected<"cuMemcpy3D_v2", &handlers::copy_pitched<CUDA_MEMCPY3D>>(Role::other_copy),
    redirected<"cuMemcpyPeer", &handlers::copy_peer<>>(Role::other_copy),
    redirected<"cuMemcpyBatchAsync", &handlers::copy_batch<Word, Word, Word, Word, CUstream>>(Role::other_copy),
    redirected<"cuMemcpyBatchAsync_v2", &handlers::copy_batch<Word, Word, Word, CUstream>>(Role::other_copy),
    redirected<"cuMemsetD8_v2", &handlers::memset<std::uint8_t>>(Role::other_copy),
    redirected<"cuMemsetD16_v2", &handlers::memset<std::uint16_t>>(Role::other_copy),
    redirected<"cuMemsetD32_v2", &handlers::memset<std::uint32_t>>(Role::other_copy),
    redirected<"cuMemsetD16Async", &handlers::memset<std::uint16_t, CUstream>>(Role::other_copy),
    redirected<"cuMemsetD2D8_v2", &handlers::memset_pitched<std::uint8_t>>(Role::other_copy),
    redirected<"cuMemsetD2D8Async", &handlers::memset_pitched<std::uint8_t, CUstream>>(Role::other_copy),
    redirected<"cuMemsetD2D16_v2", &handlers::memset_pitched<std::uint16_t>>(Role::other_copy),
    redirected<"cuMemsetD2D16Async", &handlers::memset_pitched<std::uint16_t, CUstream>>(Role::other_copy),
    redirected<"cuMemsetD2D32_v2", &handlers::memset_pitched<std::uint32_t>>(Role::other_copy),
    redirected<"cuMemsetD2D32Async", &handlers::memset_pitched<std::uint32_t, CUstream>>(Role::other_copy),
    redirected<"cuModuleGetGlobal_v2", &handlers::get_variable>(Role::get_variable),
    redirected<"cuLibraryGetGlobal", &handlers::get_variable>(Role::get_variable),
    redirected<"cuLibraryGetManaged", &handlers::get_variable>(Role::get_variable),
    redirected<"cuMemcpy3DPeerAsync", &handlers::other_transfer<Word, CUstream>>(Role::other_copy),
    redirected<"cuMemcpyHtoAAsync_v2", &handlers::other_transfer<Word, Word, Word, Word, CUstream>>(Role::other_copy),
    redirected<"cuMemcpyAtoHAsync_v2", &handlers::other_transfer<Word, Word, Word, Word, CUstream>>(Role::other_copy),
    redirected<"cuMemcpy3DBatchAsync", &handlers::other_transfer<Word, Word, Word, Word, CUstream>>(Role::copy_3d_batch),
    redirected<"cuMemcpy3DBatchAsync_v2", &handlers::other_transfer<Word, Word, Word, CUstream>>(Role::copy_3d_batch),
    redirected<"cuMemBatchDecompressAsync", &handlers::other_transfer<Word, Word, Word, Word, CUstream>>(Role::decompress),

    redirected<"cuStreamSynchronize", &handlers::wait_for_stream>(Role::wait),
    redirected<"cuEventSynchronize", &handlers::wait_for_event>(Role::wait),
    redirected<"cuCtxSynchronize", &handlers::wait_for_context<>>(Role::wait),
    redirected<"cuCtxSynchronize_v2", &handlers::wait_for_context<Word>>(Role::wait),

    redirected<"cuMemGetAddressRange_v2", &handlers::get_address_range>(Role::use_pointer),
    redirected<"cuMemGetInfo_v2", &handlers::get_memory_info>(Role::use_pointer),
    redirected<"cuPointerGetAttribute", &handlers::get_pointer_attribute>(Role::use_pointer),
    redirected<"cuPointerGetAttributes", &handlers::get_pointer_attributes>(Role::use_pointer),
    redirected<"cuPointerSetAttribute", &handlers::set_pointer_attribute>(Role::use_pointer),
    redirected<"cuStreamAttachMemAsync", &handlers::attach_managed>(Role::use_pointer),
    redirected<"cuTexObjectCreate", &handlers::create_texture>(Role::use_pointer),
    redirected<"cuIpcGetMemHandle", &handlers::export_pointer<"cuIpcGetMemHandle">>(Role::use_pointer),
    redirected<"cuMemPoolExportPointer", &handlers::export_pointer<"cuMemPoolExportPointer">>(Role::use_pointer),
    redirected<"cuMemGetHandleForAddressRange", &handlers::export_pointer<"cuMemGetHandleForAddressRange", Word, Word, Word>>(Role::use_pointer),
    redirected<"cuCtxEnablePeerAccess", &handlers::share_with_peer<"cuCtxEnablePeerAccess", Word, Word>>(Role::use_pointer),
    redirected<"cuMemPoolSetAccess", &handlers::share_with_peer<"cuMemPoolSetAccess", Word, Word, Word>>(Role::use_pointer),

    redirected<"cuCtxDestroy", &handlers::destroy_context>(Role::destroy_context),
    redirected<"cuCtxDestroy_v2", &handlers::destroy_context>(Role::destroy_context),
    redirected<"cuCtxDetach", &handlers::destroy_context>(Role::destroy_context),
    redirected<"cuGreenCtxDestroy", &handlers::destroy_green_context>(Role::destroy_green_context),
    redirected<"cuDevicePrimaryCtxReset", &handlers::reset_device>(Role::reset_device),
    redirected<"cuDevicePrimaryCtxReset_v2", &handlers::reset_device>(Role::reset_device),

    {"cuKernelGetName", Role::noise},
    {"cuGetProcAddress", Role::noise},
    {"cuGetExportTable", Role::noise},
    {"cuDeviceGetAttribute", Role::noise},
    {"cuCtxGetCurrent", Role::noise},
});
// clang-format on

std::string_view without_suffixes(std::string_view name) { return name.substr(0, name.find('_')); }

/// The CallGroups for whose sake an entry point must be redirected.
unsigned groups_that_need(Role role) {
  switch (role) {
    case Role::launch_kernel:
    case Role::launch_with_config:
      return launch_calls;
    case Role::get_kernel:
    case Role::launch_graph:
      return launch_calls | memory_calls;
    case Role::allocate:
    case Role::allocate_managed:
    case Role::reserve:
    case Role::release:
    case Role::allocate_2d_array:
    case Role::allocate_array:
    case Role::allocate_mipmapped_array:
    case Role::release_array:
    case Role::allocate_physical:
    case Role::retain_physical:
    case Role::map_physical:
    case Role::grant_access:
    case Role::unmap_physical:
    case Role::release_physical:
      return memory_calls;
    case Role::copy:
    case Role::memset:
    case Role::other_copy:
      return transfer_calls | copy_calls;
    case Role::copy_3d_batch:
    case Role::decompress:
      return transfer_calls;
    case Role::get_variable:
      return copy_calls;
    case Role::unload_code:
    case Role::upload_graph:
      return code_calls;
    case Role::instantiate_graph:
    case Role::update_graph:
      return code_calls | memory_calls;
    case Role::wait:
      return wait_calls;
    case Role::use_pointer:
      return pointer_calls;
    case Role::begin_capture:
    case Role::end_capture:
    case Role::destroy_stream:
    case Role::destroy_context:
    case Role::destroy_green_context:
    case Role::reset_device:
      return launch_calls | memory_calls | transfer_calls | context_calls | copy_calls;
    default:
      return 0;
  }
}

}  // namespace

Role role_of(std::string_view name) {
  name = without_suffixes(name);
  for (const auto& [symbol, role, redirect] : entry_points) {
    const bool matches = symbol.ends_with('*')
                             ? name.starts_with(symbol.substr(0, symbol.size() - 1))
                             : name == without_suffixes(symbol);
    if (matches) return role;
  }
  return Role::other;
}

void redirect_entry_points(ProcessState& process) {
  handlers::process = &process;
  const unsigned wanted = process.chain.groups();
  for (const auto& [symbol, role, redirect] : entry_points) {
    if (redirect != nullptr && (groups_that_need(role) & wanted) != 0) redirect();
  }
}

}  // namespace gpuharness::intercept
