#pragma once

#include <cstdint>
#include <string_view>

/// The one table of the CUDA driver's entry points that the harness treats specially. The
/// interceptor chain and CUPTI's callbacks both go by it, so they agree on what counts as a launch.
namespace gpuharness::intercept {

struct ProcessState;

/// What an entry point does. The three kinds of launch differ in the layout of their parameters.
enum class Role : std::uint8_t {
  other,
  /// The CUDA runtime calls it outside any call of its own, so often that it is not worth tracing.
  noise,
  launch_kernel,
  launch_with_config,
  launch_graph,
  begin_capture,
  end_capture,
  destroy_stream,
  get_kernel,
  unload_code,
  create_conditional_node,
  instantiate_graph,
  update_graph,
  upload_graph,
  allocate,
  allocate_managed,
  reserve,
  release,
  // The calls for memory that is known by a handle stay together, from here to release_physical.
  allocate_2d_array,
  allocate_array,
  allocate_mipmapped_array,
  release_array,
  allocate_physical,
  retain_physical,
  map_physical,
  grant_access,
  unmap_physical,
  release_physical,
  copy,
  memset,
  other_copy,  ///< A copy or memset of a kind that the harness never makes itself.
  get_variable,
  copy_3d_batch,
  decompress,
  wait,
  use_pointer,  ///< It would show that memory has been moved.
  destroy_context,
  destroy_green_context,
  reset_device,
};

constexpr bool is_launch(Role role) {
  return role == Role::launch_kernel || role == Role::launch_with_config ||
         role == Role::launch_graph;
}

constexpr bool is_allocation(Role role) {
  return role == Role::allocate || role == Role::allocate_managed;
}

constexpr bool takes_memory_handle(Role role) {
  return role >= Role::allocate_2d_array && role <= Role::release_physical;
}

/// Looks an entry point up by its name, with or without suffixes such as "_v2" and "_ptsz".
Role role_of(std::string_view name);

/// Leads the entry points that the interceptors of `process` ask for into its chain. Call it after
/// adding interceptors, and before the program's first CUDA call, because the CUDA runtime then
/// copies the driver's addresses. Throws std::runtime_error, also if there is no driver.
void redirect_entry_points(ProcessState& process);

}  // namespace gpuharness::intercept
