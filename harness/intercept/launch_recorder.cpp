#include "harness/intercept/launch_recorder.hpp"

#include "harness/intercept/driver.hpp"
#include "harness/intercept/kernel_info.hpp"

namespace gpuharness::intercept {

CUresult LaunchRecorder::launch(const LaunchCall& call, Next next) {
  const journal::TextId name = [&] {
    const InternalCalls internal;  // Each of the two would otherwise make driver calls for its own.
    process_.contexts.note_use_of_current(call.stream);
    return process_.journal.intern(kernel_symbol(call));
  }();
  const std::uint32_t is_graph = call.is_graph ? 1 : 0;
  journal::Launch launch{.time = os::now_ns(),
                         .number = call.number,
                         .name = name,
                         .grid = call.grid,
                         .block = call.block,
                         .shared_bytes = call.shared_bytes,
                         .is_graph = is_graph};
  launch.cluster = call.cluster;
  launch.stack = stacks_.of(launch);
  process_.journal.append(launch);
  const CUresult result = next();
  if (result != CUDA_SUCCESS) {
    process_.journal.append(
        journal::RefusedLaunch{call.number, name, static_cast<std::uint32_t>(result), is_graph});
  }
  return result;
}

}  // namespace gpuharness::intercept
