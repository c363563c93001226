// The functions that libgpuharness exports.
#include <unistd.h>

#include <gpuharness/detail/runtime.hpp>
#include <gpuharness/gpuharness.hpp>

#include "harness/capture/capture.hpp"
#include "harness/capture/nvtx.hpp"
#include "listeners/benchmark/timed_loops.hpp"
#include "listeners/ctest_resources.hpp"

namespace gpuharness {
namespace {

using listeners::Session;
namespace nvtx = capture::nvtx;

/// The harness's own trouble must not change a verdict.
void guarded(const auto& action) noexcept {
  try {
    action();
  } catch (const std::exception& error) {
    os::say(STDERR_FILENO, std::string("internal error: ") + error.what());
  }
}

void with_session(const auto& action) noexcept {
  if (Session* session = Session::current()) guarded([&] { action(*session); });
}

listeners::TimedLoops& loops_of(Session& session) {
  static auto* const loops = new listeners::TimedLoops(session);
  return *loops;
}

}  // namespace

inline namespace v1 {
void break_at_next_launch() noexcept {
  with_session([](Session& session) { session.note_failure(nullptr, 0, nullptr, true); });
}
}  // namespace v1

namespace detail {

void start(Framework framework, const char* const* defaults) noexcept {
  guarded([&] {
    os::Variables text;
    for (; *defaults != nullptr; defaults += 2) text[defaults[0]] = defaults[1];
    Session::start(
        framework == Framework::gtest ? protocol::framework::gtest : protocol::framework::benchmark,
        text);
  });
}

void start_unattached(bool only_replay) noexcept {
  guarded([&] { Session::start_unattached(only_replay); });
}

bool is_supervised() noexcept {
  return Session::current() != nullptr && Session::current()->is_supervised();
}

int begin_program(int iterations) noexcept {
  with_session([&](Session& session) {
    session.begin_program();
    iterations = session.picker().iterations_left(iterations);
  });
  return iterations;
}

void begin_iteration(const Iteration& iteration) noexcept {
  with_session([&](Session& session) { session.begin_iteration(iteration); });
}

void begin_suite(const char* name) noexcept {
  with_session([&](Session& session) { session.begin_suite(name); });
  nvtx::push(name);
}

void end_suite() noexcept {
  nvtx::pop();
  with_session([](Session& session) {
    listeners::allotment::note_use();
    session.end_suite();
  });
}

void begin_case(const Case& test) noexcept {
  with_session([&](Session& session) { session.begin_case(test); });
  nvtx::push(test.name);
}

Verdict end_case(Status status, const Outcome& outcome) noexcept {
  static const char* const no_properties = nullptr;
  nvtx::pop();
  Verdict verdict{nullptr, &no_properties};
  with_session([&](Session& session) {
    listeners::allotment::note_use();
    verdict = session.end_case(static_cast<journal::Status>(status), outcome);
  });
  return verdict;
}

void note_failure(const char* file, int line, const char* message) noexcept {
  with_session([&](Session& session) { session.note_failure(file, line, message, false); });
}

bool wants_case(const char* name) noexcept {
  bool wanted = true;
  with_session([&](Session& session) { wanted = session.picker().wants(name); });
  return wanted;
}

const Outcome* recall(const char* name) noexcept {
  const Outcome* outcome = nullptr;
  with_session([&](Session& session) { outcome = session.picker().recall(name); });
  return outcome;
}

void before_loop(const BenchmarkRun& run) noexcept {
  with_session([&](Session& session) { loops_of(session).before_loop(run); });
}

void loop_done() noexcept {
  with_session([](Session& session) { loops_of(session).loop_done(); });
}

const Counter* after_loop(long long iterations) noexcept {
  static const Counter none{};
  const Counter* counters = &none;
  with_session([&](Session& session) { counters = loops_of(session).after_loop(iterations); });
  return counters;
}

void pause_loop() noexcept {
  with_session([](Session& session) { loops_of(session).pause(); });
}

void resume_loop() noexcept { capture::resume(); }

void fail_benchmark(const BenchmarkRun& run, const char* message) noexcept {
  with_session([&](Session& session) { loops_of(session).fail(run, message); });
}

}  // namespace detail
}  // namespace gpuharness
