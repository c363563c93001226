#include "harness/shake/shake.hpp"

#include <cstdlib>

#include "harness/shake/memory_poison.hpp"
#include "harness/shake/stream_delays.hpp"

namespace gpuharness::shake {

void add_interceptors(intercept::ProcessState& process, const settings::Settings& settings) {
  using intercept::Driver;
  if (settings.shake_streams) {
    // Loading a kernel at its first launch waits for the device, which would undo any delay.
    setenv("CUDA_MODULE_LOADING", "EAGER", 0);
    process.chain.add<StreamDelays>(Driver::installed(), settings.seed.value_or(0));
  }
  if (settings.shake_memory)
    process.chain.add<MemoryPoison>(Driver::installed(), process.stream_captures);
}

}  // namespace gpuharness::shake
