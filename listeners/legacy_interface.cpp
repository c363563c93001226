// The C++ functions that the adapters of release 0.1.0 call. Those adapters are compiled into
// users' programs, which must keep running with this library. Each function forwards to its
// counterpart in <gpuharness/adapter.h>. The names of the types are part of the symbols, so none
// may change.
#include <gpuharness/adapter.h>

#include "common/protocol/invocation.hpp"
#include "listeners/unattached_interface.hpp"

#pragma GCC visibility push(default)
namespace gpuharness::detail {

enum class Framework { gtest, benchmark };
enum class Status { passed, failed, skipped };

struct Case {
  const char* name;
  const char* file;
  int line;
};

struct Iteration {
  int index;
  int count;
  int seed;
  bool stops_at_failure;
};

// These two had the same layout as the C structs have.
struct Outcome : gpuharness_case_result {};
struct BenchmarkRun : gpuharness_benchmark_run {};

void start(Framework framework, const char* const* defaults) noexcept {
  const bool is_gtest = framework == Framework::gtest;
  const gpuharness_adapter adapter{
      1, is_gtest ? protocol::framework::gtest : protocol::framework::benchmark,
      is_gtest ? GPUHARNESS_UNIT_CASES : GPUHARNESS_UNIT_TIMED_LOOPS, defaults};
  gpuharness_start(&adapter);
}

void start_unattached(bool only_in_replay) noexcept { gpuharness_start_unattached(only_in_replay); }
bool is_supervised() noexcept { return gpuharness_is_supervised() != 0; }
int begin_program(int iterations) noexcept { return gpuharness_begin_program(iterations); }

void begin_iteration(const Iteration& old) noexcept {
  const gpuharness_iteration iteration{old.index, old.count, old.seed,
                                       old.stops_at_failure ? 1 : 0};
  gpuharness_begin_iteration(&iteration);
}

void begin_suite(const char* name) noexcept { gpuharness_begin_suite(name); }
void end_suite() noexcept { gpuharness_end_suite(); }
void begin_case(const Case& test) noexcept {
  gpuharness_begin_case(test.name, test.file, test.line);
}

gpuharness_verdict end_case(Status status, const Outcome& outcome) noexcept {
  return gpuharness_end_case(static_cast<gpuharness_status>(status), &outcome);
}

void note_failure(const char* file, int line, const char* message) noexcept {
  gpuharness_note_failure(file, line, message);
}

bool wants_case(const char* name) noexcept { return gpuharness_wants_case(name) != 0; }

const gpuharness_case_result* recall(const char* name) noexcept {
  return gpuharness_earlier_result(name);
}

void before_loop(const BenchmarkRun& run) noexcept { gpuharness_before_loop(&run); }
void loop_done() noexcept { gpuharness_loop_done(); }

const gpuharness_counter* after_loop(long long iterations) noexcept {
  return gpuharness_after_loop(iterations);
}

void pause_loop() noexcept { gpuharness_pause_loop(); }
void resume_loop() noexcept { gpuharness_resume_loop(); }

void fail_benchmark(const BenchmarkRun& run, const char* message) noexcept {
  gpuharness_fail_benchmark(&run, message);
}

}  // namespace gpuharness::detail
#pragma GCC visibility pop
