#include "debughooks/replay_passes.hpp"

#include <memory>

#include "debughooks/allocation_stacks.hpp"
#include "debughooks/comparison/comparison_pass.hpp"
#include "debughooks/kernel_interrupt.hpp"
#include "debughooks/launch_stop.hpp"
#include "debughooks/memory_snapshot.hpp"
#include "debughooks/values/value_pass.hpp"
#include "harness/intercept/launch_recorder.hpp"
#include "harness/shake/shake.hpp"

namespace gpuharness::debughooks {
namespace {

namespace pass = protocol::pass;

/// It has one overload for each pass, so a pass that lacks its half here does not compile.
struct PassInstaller {
  intercept::ProcessState& process;
  const settings::Settings& settings;

  /// Every pass that intercepts anything begins with these, as the original run did.
  intercept::Chain& shake_and_record() const {
    shake::add_interceptors(process, settings);
    process.chain.add<intercept::LaunchRecorder>(process);
    return process.chain;
  }

  void operator()(const pass::UnderOtherTool& /*pass*/) const {}

  void operator()(const pass::Rerun& /*pass*/) const { shake_and_record(); }

  void operator()(const pass::Step& /*pass*/) const {
    shake_and_record().add<intercept::AllocationTracker>(process);
    process.chain.add<Stepper>(process, settings.wait);
  }

  void operator()(const pass::SnapshotMemory& /*pass*/) const {
    auto& allocations = shake_and_record().add<intercept::AllocationTracker>(process);
    process.chain.add<MemorySnapshots>(process, settings.wait, allocations, settings.scan_bytes);
  }

  void operator()(const pass::TrackMemory& /*pass*/) const {
    const auto stacks = std::make_shared<AllocationStacks>(process.journal);
    shake_and_record().add<intercept::AllocationTracker>(process,
                                                         [stacks] { return stacks->record(); });
  }

  void operator()(const pass::TraceValue& request) const {
    shake_and_record();
    add_value_interceptors(request, process, settings);
  }

  void operator()(const pass::CompareBuilds& request) const {
    shake_and_record();
    add_comparison_interceptors(request, process, settings);
  }

  void operator()(const pass::StopAtLaunch& request) const {
    auto& allocations = shake_and_record().add<intercept::AllocationTracker>(process);
    const LaunchWait wait(process, settings.wait + os::Seconds(request.seek_seconds));
    process.chain.add<StopAtLaunch>(wait, allocations, request);
  }

  void operator()(const pass::InterruptKernel& request) const {
    auto& allocations = shake_and_record().add<intercept::AllocationTracker>(process);
    process.chain.add<KernelInterrupt>(LaunchWait(process, settings.wait), allocations, request);
  }
};

}  // namespace

void add_interceptors_for(const protocol::Pass& pass, intercept::ProcessState& process,
                          const settings::Settings& settings) {
  std::visit(PassInstaller{process, settings}, pass);
}

}  // namespace gpuharness::debughooks
