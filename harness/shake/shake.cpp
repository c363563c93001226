#include "harness/shake/shake.hpp"

#include <cstdlib>

#include "harness/shake/bounds/bounds.hpp"
#include "harness/shake/memory/kernel_poison.hpp"
#include "harness/shake/memory/memory_poison.hpp"
#include "harness/shake/pools/annotated_pools.hpp"
#include "harness/shake/streams/stream_delays.hpp"
#include "harness/shake/warps/warp_delays.hpp"

namespace gpuharness::shake {

Shaking add_interceptors(intercept::ProcessState& process, const settings::Settings& settings,
                         SessionHooks session, protocol::pass::Reshake request) {
  using settings::Shake;
  Shaking shaking;
  if (!settings.shaking() && !settings.bypasses_pools()) return shaking;
  intercept::Chain& chain = process.chain;
  const bool finds_conflicts = request.watched_launch != 0;
  auto& shaker = chain.add<Shaker>(process, intercept::Driver::installed(), settings,
                                   std::move(session), std::move(request));
  // The first two may wait for the device, and so come before the hold that the third begins.
  if (settings.shaking(Shake::warps)) {
    try {
      chain.add<WarpDelays>(shaker, instrument::WarpHooks::start(finds_conflicts));
    } catch (const std::runtime_error& error) {
      shaking.problem = error.what();
    }
  }
  if (settings.shaking(Shake::memory)) chain.add<KernelPoison>(shaker);
  if (settings.shaking(Shake::streams)) {
    // Loading a kernel at its first launch waits for the device, which would undo any delay.
    setenv("CUDA_MODULE_LOADING", "EAGER", 0);
    chain.add<StreamDelays>(shaker);
  }
  if (settings.shaking(Shake::memory)) chain.add<MemoryPoison>(shaker);
  if (settings.shaking(Shake::memory) || settings.shaking(Shake::bounds) ||
      settings.bypasses_pools()) {
    auto& pools = chain.add<AnnotatedPools>(shaker);
    shaking.pools = &pools;
    shaking.checked_memory.push_back(&pools);
  }
  if (settings.shaking(Shake::bounds)) {
    auto& bounds = chain.add_last<Bounds>(shaker);
    process.moved_memory = &bounds;
    shaking.checked_memory.push_back(&bounds.checked_memory());
  }
  return shaking;
}

}  // namespace gpuharness::shake
