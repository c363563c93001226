#include "debughooks/launch_gate.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <mutex>
#include <thread>

#include "common/os/helper_thread.hpp"
#include "debughooks/ide_wait.hpp"
#include "debughooks/memory_snapshot.hpp"
#include "harness/capture/capture.hpp"
#include "harness/intercept/faults.hpp"
#include "harness/intercept/interposer.hpp"

// The debugger's breakpoints. Their bodies differ so that no linker folds them into one.
#define GPUHARNESS_MARKER extern "C" __attribute__((visibility("default"), noinline))
namespace {
volatile int last_marker = 0;
}
GPUHARNESS_MARKER void gpuharness_before_launch() { last_marker = 1; }
GPUHARNESS_MARKER void gpuharness_after_launch() { last_marker = 2; }
GPUHARNESS_MARKER void gpuharness_case_ended() { last_marker = 3; }

namespace gpuharness::debughooks::launch_gate {
namespace {

struct Gate {
  SupervisorLink* supervisor = nullptr;
  Plan plan;
  os::Seconds wait{};
  std::uint64_t scan_bytes = 0;

  std::mutex mutex;  ///< Held through a stop, so that no other thread's kernel is hit instead.
  std::string case_name;
  std::string cause;
  bool debugging = false;
  std::atomic<bool> stepping{false};
  std::atomic<bool> may_arm{false};
  std::atomic<bool> armed{false};
  std::atomic<bool> stopping{false};
  std::atomic<std::uint64_t> stop_at{0};
};

Gate* gate = nullptr;

bool hand_to_debugger(const capture::PendingLaunch& launch) {
  std::fflush(nullptr);
  std::string description = gate->plan.description;
  if (gate->supervisor != nullptr) {
    description = "launch " + std::to_string(launch.number()) + " of " + gate->case_name + ", " +
                  os::shorten(launch.kernel(), 200) + ": the first launch after " + gate->cause;
  }
  if (gate->plan.for_ide) {
    if (gate->supervisor != nullptr) gate->supervisor->tell(protocol::Paused{});
    const bool attached = wait_for_ide(description, gate->wait);
    if (!attached && gate->supervisor == nullptr) _exit(1);  // The replay has no other purpose.
    return attached;
  }
  return gate->supervisor == nullptr || gate->supervisor->request_stop(description);
}

bool faults_while_waiting(const capture::PendingLaunch& launch, std::uint64_t guilty) {
  return capture::faults::note(launch.wait_for_device(gate->wait).value_or(0), guilty);
}

/// With nothing else on the device, a fault can only be this launch's.
int step(const capture::PendingLaunch& launch, const std::function<int()>& submit) {
  const std::lock_guard lock(gate->mutex);
  if (!faults_while_waiting(launch, 0)) {
    std::optional<capture::MemoryScan> scan;
    if (gate->plan.scan) scan.emplace(launch, gate->scan_bytes);
    const int result = submit();
    if (!capture::faults::note(result, launch.number()) &&
        !faults_while_waiting(launch, launch.number())) {
      if (scan) scan->finish();
      return result;
    }
  }
  std::fflush(nullptr);
  _exit(1);
}

/// At an interrupt cuda-gdb moves its focus to whatever kernel is running.
int interrupt_later(const capture::PendingLaunch& launch, const std::function<int()>& submit) {
  if (gate->plan.drain_first) launch.wait_for_device(gate->wait);
  gpuharness_before_launch();
  os::start_helper_thread([] {
    std::this_thread::sleep_for(os::Seconds(gate->plan.interrupt_after));
    kill(getpid(), SIGINT);
  });
  return submit();
}

int on_launch(const capture::PendingLaunch& launch, const std::function<int()>& submit) {
  if (gate->stepping) return step(launch, submit);
  const bool chosen =
      launch.number() == gate->stop_at || (gate->armed && gate->armed.exchange(false));
  if (!chosen) {
    if (gate->stopping) const std::lock_guard wait_for_the_stop(gate->mutex);
    return submit();
  }
  if (gate->plan.interrupt_after > 0) return interrupt_later(launch, submit);
  const std::lock_guard lock(gate->mutex);
  gate->stopping = true;
  // The debugger stops whichever kernel starts next, so none may still be queued. After a fault
  // none will start, and the guilty one is found by a replay.
  const bool watched = !faults_while_waiting(launch, 0) && hand_to_debugger(launch);
  gpuharness_before_launch();
  const int result = submit();
  if (watched && result == 0) launch.wait_for_device(gate->wait);
  gpuharness_after_launch();
  gate->stopping = false;
  return result;
}

void install(SupervisorLink* supervisor, const Plan& plan, os::Seconds wait) {
  gate = new Gate{supervisor, plan, wait};
  capture::interpose_launches(on_launch);
}

}  // namespace

void install(SupervisorLink& supervisor, const settings::Settings& settings) {
  install(&supervisor, {.for_ide = settings.debug == settings::Debug::wait}, settings.wait);
  gate->debugging = settings.debug != settings::Debug::off;
}

void install(const protocol::Pass& pass, const settings::Settings& settings) {
  Plan plan;
  plan.scan = std::holds_alternative<protocol::pass::SnapshotMemory>(pass);
  plan.step = plan.scan || std::holds_alternative<protocol::pass::Step>(pass);
  plan.track_memory = plan.scan || std::holds_alternative<protocol::pass::TrackMemory>(pass);
  if (const auto* stop = std::get_if<protocol::pass::StopAtLaunch>(&pass))
    plan = {stop->launch, stop->for_ide, stop->description};
  if (const auto* later = std::get_if<protocol::pass::InterruptKernel>(&pass))
    plan = {later->launch, false, "", later->after_seconds, later->wait_for_earlier_work};
  install(nullptr, plan, settings.wait);
  gate->scan_bytes = settings.scan_bytes;
  if (plan.track_memory) capture::allocations::track();
}

void begin_case(const std::string& name, bool is_replay_target) {
  if (gate == nullptr) return;
  const std::lock_guard lock(gate->mutex);
  gate->case_name = name;
  gate->may_arm = gate->debugging;
  gate->stepping = is_replay_target && gate->plan.step;
  gate->stop_at = is_replay_target ? gate->plan.stop_at : 0;
}

void end_case() {
  if (gate == nullptr) return;
  gate->may_arm = false;
  gate->armed = false;
  gate->stop_at = 0;
  gate->stepping = false;
  gpuharness_case_ended();
}

void arm(const std::string& cause) {
  // Once an assertion has started CUPTI, only a replay can be debugged.
  if (gate == nullptr || capture::is_running() || !gate->may_arm.exchange(false)) return;
  const std::lock_guard lock(gate->mutex);
  gate->cause = cause;
  gate->armed = true;
}

}  // namespace gpuharness::debughooks::launch_gate
