#include "harness/capture/capture.hpp"

#include <unistd.h>

#include <cstdlib>
#include <memory>

#include "harness/capture/activity.hpp"
#include "harness/capture/api_callbacks.hpp"
#include "harness/capture/cupti_handover.hpp"
#include "harness/capture/rival_tool.hpp"
#include "harness/intercept/driver.hpp"

namespace gpuharness::capture {

using journal::NoticeKind;

namespace {

constexpr const char* untraceable_graph_message =
    "only launches and API calls are recorded from here on, because a graph holds a kernel that "
    "can launch work from the device, and CUPTI would make that kernel fault";

constexpr const char* no_peer_copies_message =
    "this process has made a 3D batch of copies, after which tracing copies between GPUs can make "
    "a graph fault: such copies are not in the trace, and do not count";

std::string handed_over_message() {
  return "the program has begun to use CUPTI itself, and a process has room for one client; " +
         advice_on_own_cupti();
}

}  // namespace

/// The parts that exist only once CUPTI has been loaded.
struct Capture::CuptiClient {
  Cupti cupti;
  ApiCallbacks callbacks;
  ActivityCollector activity;

  CuptiClient(Cupti loaded, Capture& owner, std::uint64_t detailed_launches,
              void (*on_first_context)())
      : cupti(std::move(loaded)),
        callbacks(cupti, owner.process_, owner.sink_, owner.attribution_, detailed_launches,
                  on_first_context),
        activity(cupti, owner.sink_, owner.attribution_) {}
};

void Capture::start_cupti(const settings::Settings& settings, std::uint64_t detailed_launches,
                          bool with_activity) {
  if (program_links_cupti()) {
    throw std::runtime_error(
        "the program uses CUPTI itself, and a process has room for one client; " +
        advice_on_own_cupti());
  }
  flush_limit_ = settings.wait;

  // The driver shuts down in an exit handler that it registers when it starts. A handler that is
  // registered with the first context runs before that, and after every destructor that can still
  // use CUDA. atexit takes no argument, but a process has only one CUPTI client.
  static Capture* owner_of_cupti = nullptr;
  owner_of_cupti = this;
  const auto flush_at_exit = [] {
    std::atexit([] { owner_of_cupti->wait_and_flush(owner_of_cupti->flush_limit_); });
  };

  auto* client =
      new CuptiClient(Cupti::load(settings.cupti), *this, detailed_launches, flush_at_exit);
  client->callbacks.on_untraceable_graph([this] { stop_device_records(); });
  client->callbacks.on_3d_batch([this, client] {
    if (client->activity.stop_peer_copies())
      process_.journal.notice(NoticeKind::lasting_remark, no_peer_copies_message);
  });
  client->callbacks.on_cubin(on_cubin_);
  client->callbacks.subscribe();
  try {
    if (with_activity) client->activity.enable();
  } catch (const std::exception&) {
    client->callbacks.unsubscribe();
    throw;
  }
  client_ = client;
  call_before_another_client(client->cupti, [] { owner_of_cupti->hand_over_cupti(); });
}

void Capture::stop_device_records() {
  if (!is_running() || device_records_stopped_.exchange(true)) return;
  wait_for_device(os::Seconds(1));
  process_.bounded_calls.run([this] { client_.load()->activity.disable(); }, flush_limit_);
  process_.journal.notice(NoticeKind::unavailable, untraceable_graph_message);
  if (sink_.delivers_to_journal()) os::say(STDERR_FILENO, untraceable_graph_message);
}

void Capture::hand_over_cupti() {
  CuptiClient& client = *client_;
  // A forked child has none of CUPTI's threads, so a flush would never return there.
  if (!sink_.is_in_forked_child())
    process_.bounded_calls.run([&client] { client.activity.disable(); }, flush_limit_);
  client.callbacks.unsubscribe();
  process_.contexts.clear();
  handed_over_ = true;
  if (!sink_.delivers_to_journal() || sink_.is_in_forked_child()) return;
  process_.journal.notice(NoticeKind::unavailable, handed_over_message());
  os::say(STDERR_FILENO, "GPU work is no longer being recorded: " + handed_over_message());
}

void Capture::start(const settings::Settings& settings) {
  sink_.deliver_to_journal();
  counts_lines_ = settings.detail == settings::Detail::lines;
  start_cupti(settings, settings.detail == settings::Detail::full ? settings.max_events : 0,
              settings.has_device_records());
}

const Cupti* Capture::cupti() const {
  return is_running() && !handed_over_ ? &client_.load()->cupti : nullptr;
}

void Capture::start_for_region(const settings::Settings& settings) {
  const std::lock_guard lock(starting_);
  if (!settings.use_cupti) throw std::runtime_error("CUPTI is turned off for this program");
  if (counts_lines_) throw std::runtime_error("CUPTI cannot record GPU work while it counts lines");
  if (handed_over_) throw std::runtime_error(handed_over_message());
  if (device_records_stopped_) throw std::runtime_error(untraceable_graph_message);
  // At some levels of GPUHARNESS_DETAIL, CUPTI has been running without activity records so far.
  if (is_running()) return client_.load()->activity.enable();
  if (const auto rival = rival_tool()) throw std::runtime_error("the process runs under " + *rival);
  start_cupti(settings, 0, true);
}

/// A number that changes with every CUDA call or launch that is seen, and is 0 before the first.
std::uint64_t Capture::calls_seen() const {
  return process_.contexts.uses() + attribution_.newest_call();
}

bool Capture::wait_and_flush(os::Seconds limit) {
  if (!process_.journal.is_open()) return true;
  const auto calls = calls_seen();
  if (sink_.delivers_to_journal() && is_running())
    client_.load()->callbacks.record_unreported_work();
  record_libraries();
  if (calls == 0 && is_running() && !handed_over_) record_if_cupti_is_silent();
  process_.faults.check(result_of_last_wait_);
  if (calls_at_last_flush_.exchange(calls) == calls) return true;
  return wait_and_flush_on_helper(limit);
}

/// When the device is idle almost at once, the same job on the helper thread also flushes, which
/// saves waking the helper twice for every small case. After a slow wait the flush is a job of its
/// own, so that each of the two has its own time limit.
bool Capture::wait_and_flush_on_helper(os::Seconds limit) {
  enum Stage { waiting, flushing, abandoned };
  struct Progress {
    std::atomic<Stage> stage{waiting};
    CUresult result = CUDA_SUCCESS;
  };
  const auto progress = std::make_shared<Progress>();
  const os::Stopwatch watch;
  const auto job = [this, progress, watch, may_flush = is_running() && !stuck_] {
    progress->result = process_.contexts.synchronize_all();
    waits_for_device_ = false;
    // This job goes on waiting after it has been given up on, so it sees such work finish or fault.
    result_of_last_wait_ = progress->result;
    if (progress->result == CUDA_SUCCESS) process_.faults.note_device_idle();
    Stage expected = waiting;
    if (may_flush && watch.elapsed() < os::Seconds(0.01) &&
        progress->stage.compare_exchange_strong(expected, flushing)) {
      client_.load()->activity.flush();
    }
  };
  // `limit` may be very long, for the sake of a long kernel. A stuck flush must not get that long.
  const auto flush_is_late = [&] {
    return progress->stage == flushing && watch.elapsed() > flush_limit_;
  };
  waits_for_device_ = true;
  const bool job_finished = process_.bounded_calls.run(job, limit, flush_is_late);
  waits_for_device_ = false;
  const bool job_began_flush = progress->stage.exchange(abandoned) == flushing;
  const bool idle = job_finished || job_began_flush;

  if (idle) {
    process_.faults.check(progress->result);
  } else {
    process_.faults.note_work_left_running();
    process_.journal.notice(NoticeKind::gap, "the device was still busy after " +
                                                 os::seconds_text(limit.count()) +
                                                 " (GPUHARNESS_WAIT_SECONDS)");
  }
  if (!job_began_flush) flush();
  if (job_began_flush && !job_finished) give_up_on_cupti();
  return idle;
}

bool Capture::wait_for_device(os::Seconds limit) {
  if (calls_seen() == 0) return true;
  waits_for_device_ = true;
  const bool idle =
      process_.bounded_calls.run([this] { process_.contexts.synchronize_all(); }, limit);
  waits_for_device_ = false;
  return idle;
}

void Capture::flush() {
  if (!is_running() || stuck_) return;
  if (!process_.bounded_calls.run([this] { client_.load()->activity.flush(); }, flush_limit_))
    give_up_on_cupti();
}

bool Capture::record_memory(const journal::Memory& change, CUcontext context) {
  if (!is_running() || handed_over_ || !sink_.has_receiver()) return false;
  client_.load()->callbacks.record_memory(change, context);
  return sink_.delivers_to_journal();
}

void Capture::give_up_on_cupti() {
  stuck_ = true;
  process_.report_unavailable(
      "CUPTI's flush did not return within " + os::seconds_text(flush_limit_.count()) +
      ". This is the harness's fault, not the test's: " + client_.load()->cupti.describe());
}

/// With some mismatches of CUPTI and driver, CUPTI starts without complaint and reports nothing.
void Capture::record_if_cupti_is_silent() {
  const intercept::InternalCalls internal;
  CUcontext context = nullptr;
  intercept::Driver::installed().current_context(&context);
  if (context == nullptr) return;
  process_.journal.notice(NoticeKind::gap, "CUDA is in use, but no call was reported by " +
                                               client_.load()->cupti.describe());
}

bool Capture::has_seen_internal_call() const {
  return is_running() && client_.load()->callbacks.has_seen_internal_call();
}

std::optional<std::uint32_t> Capture::stream_number(void* stream) const {
  if (!is_running()) return std::nullopt;
  const intercept::InternalCalls internal;
  // A default stream belongs to the current context. Any other stream knows its own.
  CUcontext context = nullptr;
  if (stream == nullptr || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD)
    intercept::Driver::installed().current_context(&context);
  return client_.load()->cupti.id_of_stream(context, static_cast<CUstream>(stream));
}

void Capture::record_libraries() {
  if (sink_.delivers_to_journal()) libraries_.record_new(process_.journal);
}

}  // namespace gpuharness::capture
