#include "listeners/benchmark/timed_loops.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include <unistd.h>

#include "harness/capture/capture.hpp"
#include "harness/capture/gpu_health.hpp"
#include "harness/capture/nvtx.hpp"

namespace gpuharness::listeners {

using journal::Status;

namespace {
std::uint64_t benchmark_repetitions(const os::Strings& arguments) {
  std::string count = os::env("BENCHMARK_REPETITIONS").value_or("");
  for (const auto& word : arguments) {
    if (protocol::flag_name(word) == "benchmark_repetitions")
      count = word.substr(word.find('=') + 1);
  }
  return os::to_unsigned(count).value_or(1);
}

}  // namespace

TimedLoops::TimedLoops(Session& session)
    : session_(session),
      names_(session.benchmark_pass().names, benchmark_repetitions(os::command_line_of(getpid()))),
      capturing_(session.is_supervised() && session.settings().profiling()) {
  session.begin_program();
  // A loop that was left by `break` or `return` never finishes.
  on_exit(
      [](int status, void* self) {
        if (status == 0 && Session::current() != nullptr)
          static_cast<TimedLoops*>(self)->close(Status::skipped, 0);
      },
      this);
}

void TimedLoops::before_loop(const detail::BenchmarkRun& run) {
  const std::lock_guard lock(mutex_);
  close(Status::skipped, 0);
  if (++arrived_ < run.threads) return;
  arrived_ = 0;
  threads_ = run.threads;
  open(names_.identify(run));
}

void TimedLoops::open(const std::string& name) {
  name_ = name;
  open_ = true;
  if (capturing_) capture::gpu_health::begin();
  session_.begin_loop(name_);
  range_ = capture::nvtx::start(name_.c_str());
  done_at_ = opened_at_ = os::now_ns();
}

void TimedLoops::loop_done() {
  done_at_ = os::now_ns();
  // Inside the library's timer, on purpose: calibration would otherwise take a loop that never
  // waits for a fast one, and queue minutes of work. These times are never reported.
  if (!session_.benchmark_pass().timing) capture::wait_for_device(session_.wait_limit());
}

const detail::Counter* TimedLoops::after_loop(long long iterations) {
  const std::lock_guard lock(mutex_);
  arrived_ = 0;
  if (open_) choose_counters();
  close(Status::passed, iterations * threads_);
  return counters_.data();
}

void TimedLoops::close(Status status, std::uint64_t iterations) {
  if (!std::exchange(open_, false)) return;
  capture::nvtx::end(range_);
  if (capturing_) capture::gpu_health::end();
  session_.end_loop(status, iterations, done_at_ - opened_at_);
}

/// Every benchmark gets the same set, or the CSV reporter would abort.
void TimedLoops::choose_counters() {
  const auto& all = session_.benchmark_pass().counters;
  if (all.empty()) return;
  const auto found = std::find_if(all.begin(), all.end(),
                                  [&](const auto& each) { return each.benchmark == name_; });
  const auto values = found != all.end() ? *found : protocol::Counters{"", NAN, NAN, NAN, NAN};
  counters_ = {{{"gpu_time", values.gpu_time},
                {"kernels", values.kernels},
                {"copied_bytes", values.copied_bytes},
                {"peak_device_bytes", values.peak_device_bytes}}};
}

void TimedLoops::pause() const {
  if (capturing_) capture::pause(threads_ == 1);
}

void TimedLoops::fail(const detail::BenchmarkRun& run, const char* message) {
  const std::lock_guard lock(mutex_);
  arrived_ = 0;
  const std::string name = open_ ? name_ : names_.identify(run, true);
  const auto& known = session_.benchmark_pass().failed;
  if (std::exchange(failed_, name) == name || std::count(known.begin(), known.end(), name) > 0) {
    return close(Status::skipped, 0);
  }
  if (!open_) open(name);
  session_.note_failure(nullptr, 0, message, false);
  close(Status::failed, 0);
}

}  // namespace gpuharness::listeners
