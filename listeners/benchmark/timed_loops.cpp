#include "listeners/benchmark/timed_loops.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "harness/capture/nvtx_ranges.hpp"
#include "listeners/session/startup.hpp"

namespace gpuharness::listeners {
namespace {

/// How often Google Benchmark repeats each benchmark in this process.
std::uint64_t requested_repetitions() {
  std::string count = os::env("BENCHMARK_REPETITIONS").value_or("");
  for (const auto& word : os::command_line_of(getpid())) {
    if (protocol::flag_name(word) == "benchmark_repetitions")
      count = word.substr(word.find('=') + 1);
  }
  return os::to_unsigned(count).value_or(1);
}

}  // namespace

using journal::Status;

TimedLoops::TimedLoops(Session& session)
    : session_(session),
      names_(session.benchmark_pass().names, requested_repetitions()),
      is_capture_pass_(session.is_supervised() && session.settings().profiling()) {
  session.begin_program();
  if (is_capture_pass_) gpu_health_.emplace(session.process());
  // The library never reports the end of a loop that was left by `break` or `return`.
  on_exit(
      [](int status, void* self) {
        if (status == 0 && current_session() != nullptr)
          static_cast<TimedLoops*>(self)->end_scope(Status::skipped, 0);
      },
      this);
}

void TimedLoops::before_loop(const gpuharness_benchmark_run& run) {
  const std::lock_guard lock(mutex_);
  end_scope(Status::skipped, 0);
  if (++arrived_threads_ < run.threads) return;
  arrived_threads_ = 0;
  threads_ = run.threads;
  begin_scope(names_.identify(run));
}

void TimedLoops::begin_scope(const std::string& name) {
  name_ = name;
  in_scope_ = true;
  if (gpu_health_) gpu_health_->begin_watching();
  session_.begin_loop(name_);
  nvtx_range_ = capture::nvtx::start(name_.c_str());
  done_at_ = began_at_ = os::now_ns();
}

void TimedLoops::loop_done() {
  done_at_ = os::now_ns();
  // This wait is inside the library's timer on purpose. Otherwise the library would take a loop
  // that never waits for a very fast one, and queue minutes of work. These times are never
  // reported.
  if (!session_.benchmark_pass().timing) session_.capture().wait_for_device(session_.wait_limit());
}

const gpuharness_counter* TimedLoops::after_loop(long long iterations) {
  const std::lock_guard lock(mutex_);
  arrived_threads_ = 0;
  if (in_scope_) look_up_counters();
  end_scope(Status::passed, iterations * threads_);
  return counters_.data();
}

void TimedLoops::end_scope(Status status, std::uint64_t iterations) {
  if (!std::exchange(in_scope_, false)) return;
  capture::nvtx::end(nvtx_range_);
  if (gpu_health_) gpu_health_->end_watching();
  session_.end_loop(status, iterations, done_at_ - began_at_);
}

/// A benchmark that could not be measured gets NaNs, because the CSV reporter aborts unless all
/// rows have the same counters.
void TimedLoops::look_up_counters() {
  const auto& measured = session_.benchmark_pass().counters;
  if (measured.empty()) return;
  const auto found = std::find_if(measured.begin(), measured.end(),
                                  [&](const auto& each) { return each.benchmark == name_; });
  const auto values = found != measured.end() ? *found : protocol::Counters{"", NAN, NAN, NAN, NAN};
  counters_ = {{{"gpu_time", values.gpu_time},
                {"kernels", values.kernels},
                {"copied_bytes", values.copied_bytes},
                {"peak_device_bytes", values.peak_device_bytes}}};
}

/// A benchmark with one thread of the library's may still have workers of its own, which pause too.
void TimedLoops::pause() const {
  if (is_capture_pass_) session_.capture().attribution().pause(threads_ == 1);
}

void TimedLoops::resume() const { session_.capture().attribution().resume(); }

void TimedLoops::fail(const gpuharness_benchmark_run& run, const char* message) {
  const std::lock_guard lock(mutex_);
  arrived_threads_ = 0;
  const std::string name = in_scope_ ? name_ : names_.identify(run, true);
  const auto& failed_in_capture_pass = session_.benchmark_pass().failed;
  const bool already_reported =
      std::exchange(last_failed_, name) == name ||
      std::count(failed_in_capture_pass.begin(), failed_in_capture_pass.end(), name) > 0;
  if (already_reported) return end_scope(Status::skipped, 0);
  if (!in_scope_) begin_scope(name);
  session_.note_failure(nullptr, 0, message);
  end_scope(Status::failed, 0);
}

/// A skip outside the loop gets a scope of its own, so that the benchmark's result shows it.
void TimedLoops::skip(const gpuharness_benchmark_run& run) {
  const std::lock_guard lock(mutex_);
  arrived_threads_ = 0;
  if (!in_scope_) begin_scope(names_.identify(run, true));
  end_scope(Status::skipped, 0);
}

}  // namespace gpuharness::listeners
