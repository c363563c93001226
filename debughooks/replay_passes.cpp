#include "debughooks/replay_passes.hpp"

#include <memory>

#include "debughooks/access_locator.hpp"
#include "debughooks/allocation_stacks.hpp"
#include "debughooks/capsules/launch_extractor.hpp"
#include "debughooks/comparison/comparison_pass.hpp"
#include "debughooks/kernel_interrupt.hpp"
#include "debughooks/launch_stop.hpp"
#include "debughooks/memory_snapshot.hpp"
#include "debughooks/values/value_pass.hpp"
#include "harness/capture/nvtx_collector.hpp"
#include "harness/capture/rival_tool.hpp"
#include "harness/intercept/launch_recorder.hpp"
#include "harness/meters/meters.hpp"
#include "harness/shake/shake.hpp"

namespace gpuharness::debughooks {
namespace {

namespace pass = protocol::pass;

/// It has one overload for each pass, so a pass that lacks its half here does not compile.
struct PassInstaller {
  intercept::ProcessState& process;
  capture::Capture& cupti_capture;
  const settings::Settings& settings;

  /// Shakes the replay as `shaken` says, and records its launches.
  shake::Shaking shake_and_record(const settings::Settings& shaken, pass::Reshake request) const {
    shake::Shaking shaking = shake::add_interceptors(process, shaken, {}, std::move(request));
    if (shaking.pools != nullptr && !capture::rival_tool())
      capture::nvtx::follow_pools(process.journal, *shaking.pools);
    process.chain.add<intercept::LaunchRecorder>(process);
    return shaking;
  }

  /// Warp delays need the Sanitizer API, which a debugger, a sanitizer or a watch needs for itself.
  settings::Settings without_warps() const {
    settings::Settings shaken = settings;
    shaken.shakes.erase(settings::Shake::warps);
    return shaken;
  }

  /// Most passes begin with this, as the original run did.
  intercept::Chain& shake_and_record(bool with_warps = false) const {
    shake_and_record(with_warps && !capture::rival_tool() ? settings : without_warps(), {});
    return process.chain;
  }

  /// CUPTI records the launches of such a replay, which is never shaken.
  void measure_kernels(settings::Detail detail, const os::Strings& launches) const {
    settings::Settings measuring = settings;
    measuring.detail = detail;
    meters::add_meter(process, cupti_capture, detail, launches);
    cupti_capture.start(measuring);
  }

  void operator()(const pass::CountLines& /*pass*/) const {
    measure_kernels(settings::Detail::lines, {});
  }

  void operator()(const pass::ReadCounters& request) const {
    measure_kernels(settings::Detail::counters, request.launches);
  }

  void operator()(const pass::UnderOtherTool& /*pass*/) const {}

  void operator()(const pass::Rerun& /*pass*/) const { shake_and_record(/*with_warps=*/true); }

  void operator()(const pass::Step& /*pass*/) const {
    shake_and_record(/*with_warps=*/true).add<intercept::AllocationTracker>(process);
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

  void operator()(const pass::Reshake& request) const {
    settings::Settings shaken = settings;
    shaken.shakes = settings::parse({{settings::shake_variable, request.kinds}}).shakes;
    shake_and_record(shaken, request);
  }

  void operator()(const pass::LocateAccess& request) const {
    settings::Settings shaken = without_warps();
    shaken.shakes.erase(settings::Shake::streams);
    process.chain.add<AccessLocator>(process, settings.wait,
                                     shake_and_record(shaken, {}).checked_memory, request);
  }

  void operator()(const pass::StopAtLaunch& request) const {
    auto& allocations = shake_and_record().add<intercept::AllocationTracker>(process);
    const LaunchWait wait(process, settings.wait + os::Seconds(request.seek_seconds));
    process.chain.add<StopAtLaunch>(wait, allocations, request);
  }

  void operator()(const pass::ExtractLaunch& request) const {
    auto& allocations = shake_and_record().add<intercept::AllocationTracker>(process);
    process.chain.add<LaunchExtractor>(process, allocations, settings.wait, request);
  }

  void operator()(const pass::InterruptKernel& request) const {
    auto& allocations = shake_and_record().add<intercept::AllocationTracker>(process);
    process.chain.add<KernelInterrupt>(LaunchWait(process, settings.wait), allocations, request);
  }
};

}  // namespace

void add_interceptors_for(const protocol::Pass& pass, intercept::ProcessState& process,
                          capture::Capture& capture, const settings::Settings& settings) {
  std::visit(PassInstaller{process, capture, settings}, pass);
}

}  // namespace gpuharness::debughooks
