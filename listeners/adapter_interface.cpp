// The functions of <gpuharness/adapter.h> and <gpuharness/gpuharness.hpp>. Each hands its call to
// the process's session, and does nothing if there is none.
#include <gpuharness/adapter.h>
#include <unistd.h>

#include <gpuharness/gpuharness.hpp>

#include "common/os/python_stack.hpp"
#include "harness/capture/nvtx_ranges.hpp"
#include "listeners/benchmark/timed_loops.hpp"
#include "listeners/prebuilt/prebuilt.hpp"
#include "listeners/session/startup.hpp"
#include "listeners/unattached_interface.hpp"

namespace {

using gpuharness::listeners::Session;
namespace listeners = gpuharness::listeners;
namespace nvtx = gpuharness::capture::nvtx;

/// An error inside the harness is reported and goes no further, so that it cannot change a verdict.
void without_throwing(const auto& action) noexcept {
  try {
    action();
  } catch (const std::exception& error) {
    gpuharness::os::say(STDERR_FILENO, std::string("internal error: ") + error.what());
  }
}

void with_session(const auto& action) noexcept {
  if (Session* session = listeners::current_session()) without_throwing([&] { action(*session); });
}

}  // namespace

void gpuharness::v1::break_at_next_launch() noexcept {
  with_session([](Session& session) { session.request_break(); });
}

void gpuharness_start(const gpuharness_adapter* adapter) {
  without_throwing([&] { listeners::start_attached(*adapter); });
}

void gpuharness_start_unattached(bool only_in_replay) {
  without_throwing([&] {
    listeners::start_unattached(only_in_replay ? listeners::Unattached::on_load
                                               : listeners::Unattached::from_cuda);
  });
}

void gpuharness_start_early() { without_throwing(listeners::start_before_adapter); }

void gpuharness_start_prebuilt(char** argv) {
  without_throwing([&] { listeners::prebuilt::start(argv); });
}

void gpuharness_follow_python(const gpuharness::os::PythonLayout* layout) {
  gpuharness::os::follow_python_frames(*layout);
}

int gpuharness_is_supervised() {
  const Session* session = listeners::current_session();
  return session != nullptr && session->is_supervised() ? 1 : 0;
}

int gpuharness_is_replay() {
  const Session* session = listeners::current_session();
  return session != nullptr && session->is_replay() ? 1 : 0;
}

const char* const* gpuharness_worker_launcher(const char* lost_cases) {
  const char* const* words = nullptr;
  with_session([&](Session& session) { words = session.delegate_to_workers(lost_cases); });
  return words;
}

int gpuharness_begin_program(int iterations) {
  with_session([&](Session& session) {
    session.begin_program();
    iterations = session.picker().iterations_left(iterations);
  });
  return iterations;
}

void gpuharness_begin_iteration(const gpuharness_iteration* iteration) {
  with_session([&](Session& session) { session.begin_iteration(*iteration); });
}

int gpuharness_wants_case(const char* name) {
  bool wanted = true;
  with_session([&](Session& session) { wanted = session.wants_case(name); });
  return wanted ? 1 : 0;
}

void gpuharness_begin_suite(const char* name) {
  with_session(
      [&](Session& session) { session.begin_suite(session.picker().first_name_of(name)); });
  nvtx::push(name);
}

void gpuharness_end_suite() {
  nvtx::pop();
  with_session([](Session& session) { session.end_suite(); });
}

void gpuharness_begin_case(const char* name, const char* file, int line) {
  with_session([&](Session& session) {
    session.begin_case(session.picker().first_name_of(name), file, line);
  });
  nvtx::push(name);
}

void gpuharness_note_failure(const char* file, int line, const char* message) {
  with_session([&](Session& session) { session.note_failure(file, line, message); });
}

void gpuharness_note_fatal_failure(const char* file, int line, const char* message) {
  with_session(
      [&](Session& session) { session.note_failure(file, line, message, /*is_fatal=*/true); });
}

gpuharness_verdict gpuharness_end_case(gpuharness_status status,
                                       const gpuharness_case_result* result) {
  static const char* const no_properties = nullptr;
  nvtx::pop();
  gpuharness_verdict verdict{nullptr, &no_properties};
  with_session([&](Session& session) {
    verdict = session.end_case(static_cast<gpuharness::journal::Status>(status), *result);
  });
  return verdict;
}

const gpuharness_case_result* gpuharness_earlier_result(const char* name) {
  const gpuharness_case_result* result = nullptr;
  with_session([&](Session& session) {
    if (*name == '\0') session.end_iteration();
    result = session.picker().earlier_result(name);
  });
  return result;
}

void gpuharness_before_loop(const gpuharness_benchmark_run* run) {
  with_session([&](Session& session) { session.timed_loops().before_loop(*run); });
}

void gpuharness_loop_done() {
  with_session([](Session& session) { session.timed_loops().loop_done(); });
}

const gpuharness_counter* gpuharness_after_loop(long long iterations) {
  static const gpuharness_counter none{};
  const gpuharness_counter* counters = &none;
  with_session([&](Session& session) { counters = session.timed_loops().after_loop(iterations); });
  return counters;
}

void gpuharness_pause_loop() {
  with_session([](Session& session) { session.timed_loops().pause(); });
}

void gpuharness_resume_loop() {
  with_session([](Session& session) { session.timed_loops().resume(); });
}

void gpuharness_fail_benchmark(const gpuharness_benchmark_run* run, const char* message) {
  with_session([&](Session& session) { session.timed_loops().fail(*run, message); });
}

void gpuharness_skip_benchmark(const gpuharness_benchmark_run* run) {
  with_session([&](Session& session) { session.timed_loops().skip(*run); });
}
