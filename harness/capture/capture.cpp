#include "harness/capture/capture.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <memory>
#include <mutex>

#include "harness/capture/activity.hpp"
#include "harness/capture/api_callbacks.hpp"
#include "harness/capture/attribution.hpp"
#include "harness/capture/sink.hpp"
#include "harness/intercept/bounded.hpp"
#include "harness/intercept/contexts.hpp"
#include "harness/intercept/driver.hpp"
#include "harness/intercept/faults.hpp"
#include "harness/intercept/graph_capture.hpp"

namespace gpuharness::capture {
namespace {

using journal::NoticeKind;

std::atomic<const Cupti*> running_cupti{nullptr};
os::Seconds wait_limit;
std::atomic<bool> stuck{false};
std::atomic<std::uint64_t> settled_at{0};

void give_up_on_cupti() {
  stuck = true;
  const std::string message =
      "CUPTI's flush did not return within " + os::seconds_text(wait_limit.count()) +
      ". This is the harness's fault, not the test's: " + running_cupti.load()->describe();
  journal::notice(NoticeKind::unavailable, message);
  os::say(STDERR_FILENO, message);
}

/// The wait and the flush are one job as long as all is quick, which saves waking the helper twice.
/// A slow wait is followed by a flush of its own, so that each has its own deadline.
bool wait_and_flush(os::Seconds limit) {
  enum Stage { waiting, flushing, given_up };
  struct Progress {
    std::atomic<Stage> stage{waiting};
    CUresult result = CUDA_SUCCESS;
  };
  const auto progress = std::make_shared<Progress>();
  const auto job = [progress, watch = os::Stopwatch(),
                    flushes = running_cupti != nullptr && !stuck] {
    progress->result = contexts::synchronize_all();
    Stage expected = waiting;
    if (flushes && watch.elapsed() < os::Seconds(0.01) &&
        progress->stage.compare_exchange_strong(expected, flushing)) {
      flush_activity();
    }
  };
  // A limit that is meant for a long kernel must not be granted to a flush that is stuck.
  const bool done = run_bounded(job, limit, [&, watch = os::Stopwatch()] {
    return progress->stage == flushing && watch.elapsed() > wait_limit;
  });
  const bool flushed = progress->stage.exchange(given_up) == flushing;
  if (done || flushed) {
    faults::note(progress->result);
  } else {
    journal::notice(NoticeKind::gap, "the device was still busy after " +
                                         os::seconds_text(limit.count()) +
                                         " (GPUHARNESS_WAIT_SECONDS)");
  }
  if (!flushed) flush();
  if (flushed && !done) give_up_on_cupti();
  return done || flushed;
}

void add_remarks() {
  if (conditional_graphs_seen() && journal::launches_so_far() > 0) {
    journal::notice(NoticeKind::remark,
                    "this process builds graphs with conditional nodes: CUPTI does not link the "
                    "kernels inside those to their launch, and older versions leave them out");
  }
  if (running_cupti.load()->was_loaded) {
    journal::notice(NoticeKind::remark,
                    "the program had loaded CUPTI itself; if it uses it, attach it with NO_CUPTI");
  }
}

/// Some mismatches let CUPTI start without complaint and then report nothing.
void check_for_silence() {
  const OwnCalls own;
  CUcontext context = nullptr;
  if (Driver::get()->current_context(&context) != CUDA_SUCCESS || context == nullptr) return;
  journal::notice(NoticeKind::gap, "CUDA is in use, but no call was reported by " +
                                       running_cupti.load()->describe());
}

void start_cupti(const settings::Settings& settings, bool with_activity) {
  if (program_links_cupti()) {
    throw std::runtime_error(
        "the program uses CUPTI itself, and a process has room for one client; attach it with "
        "NO_CUPTI to say so");
  }
  wait_limit = settings.wait;
  const auto* loaded = new Cupti(Cupti::load(settings.cupti));  // Callbacks come until the end.

  // The driver shuts down in an exit handler that it registers when it starts. One registered with
  // the first context runs before that, and after every destructor that can still use CUDA.
  auto* subscriber = subscribe_to_calls(*loaded, [] { std::atexit([] { settle(wait_limit); }); });
  try {
    if (with_activity) enable_activity(*loaded);
  } catch (const std::exception&) {
    loaded->unsubscribe(subscriber);
    throw;
  }
  running_cupti = loaded;
}

}  // namespace

std::optional<std::string> rival_tool(std::string_view own_injection) {
  if (os::env("NSYS_PROFILING_SESSION_ID")) return "Nsight Systems";
  if (os::env("NV_SANITIZER_INJECTION_PORT_BASE")) return "compute-sanitizer";
  if (os::env("NV_NSIGHT_INJECTION_PORT_BASE") || os::env("NV_COMPUTE_PROFILER_PERFWORKS_DIR")) {
    return "Nsight Compute";
  }
  if (const auto library = os::env("CUDA_INJECTION64_PATH");
      library && os::Path(*library).filename() != own_injection) {
    return "the tool in CUDA_INJECTION64_PATH (" + *library + ")";
  }
  if (os::env("CUDA_ENABLE_COREDUMP_ON_EXCEPTION") == "1") {
    return "GPU core dumps (CUDA_ENABLE_COREDUMP_ON_EXCEPTION)";
  }
  if (const pid_t tracer = os::tracer_of(getpid())) {
    const std::string name = os::status_field(tracer, "Name");
    if (name.find("cuda-gdb") != std::string::npos) return "cuda-gdb";
    if (name.find("gdb") != std::string::npos || name.find("lldb") != std::string::npos)
      return name;
  }
  return std::nullopt;
}

void start(const settings::Settings& settings) {
  if (settings.detail == settings::Detail::full) record_full_detail(settings.max_events);
  sink::use_journal();
  start_cupti(settings, settings.detail != settings::Detail::launches);
}

void start_on_demand(const settings::Settings& settings) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (!settings.use_cupti) throw std::runtime_error("CUPTI is turned off for this program");
  if (is_running()) return enable_activity(*running_cupti);  // Off so far at the lowest detail.
  if (const auto rival = rival_tool()) throw std::runtime_error("the process runs under " + *rival);
  start_cupti(settings, true);
}

bool is_running() { return running_cupti != nullptr; }

void begin_scope(journal::ScopeId scope) { attribution::begin(scope); }

bool settle(os::Seconds limit) {
  if (!journal::is_open()) return true;
  const auto activity = attribution::activity();
  if (activity == 0 && running_cupti != nullptr) check_for_silence();
  if (settled_at.exchange(activity) == activity) return true;
  const bool idle = wait_and_flush(limit);
  if (running_cupti != nullptr) add_remarks();
  return idle;
}

bool wait_for_device(os::Seconds limit) {
  return attribution::activity() == 0 || run_bounded(contexts::synchronize_all, limit);
}

void pause(bool all_threads) { attribution::pause(all_threads); }
void resume() { attribution::resume(); }

void flush() {
  if (running_cupti != nullptr && !stuck && !run_bounded(flush_activity, wait_limit))
    give_up_on_cupti();
}

bool is_stuck() { return stuck; }

std::optional<std::uint32_t> stream_number(void* stream) {
  std::uint32_t id = 0;
  const OwnCalls own;
  CUcontext context = nullptr;
  if (running_cupti == nullptr) return std::nullopt;
  const bool per_thread = stream == CU_STREAM_PER_THREAD;
  if (per_thread || stream == CU_STREAM_LEGACY) stream = nullptr;
  if (stream == nullptr) Driver::get()->current_context(&context);
  const auto result = running_cupti.load()->stream_id(context, static_cast<CUstream>(stream),
                                                      per_thread ? 1 : 0, &id);
  return result == CUPTI_SUCCESS ? std::optional(id) : std::nullopt;
}

}  // namespace gpuharness::capture
