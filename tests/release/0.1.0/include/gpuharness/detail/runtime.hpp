// What the adapters call. It is not for users and may change in any release. Only plain types
// cross it, so the program may use another compiler or standard library than libgpuharness.
#pragma once

#pragma GCC visibility push(default)
namespace gpuharness {
namespace detail {

enum class Framework { gtest, benchmark };
enum class Status { passed, failed, skipped };

struct Case {
  const char* name;
  const char* file;
  int line;
};

struct Iteration {
  int index;
  int count;  ///< Negative for no end.
  int seed;
  bool stops_at_failure;
};

/// GoogleTest's TestPartResult.
struct Part {
  int type;
  const char* file;
  int line;
  const char* message;
};

/// GoogleTest's TestResult.
struct Outcome {
  const Part* parts;
  int part_count;
  const char* const* properties;  ///< Name, value, ..., null.
  long long start_ms;
  long long elapsed_ms;
};

/// Valid until the next case ends.
struct Verdict {
  const char* objection;          ///< If not null, the case must fail with this message.
  const char* const* properties;  ///< Name, value, ..., null.
};

/// Call it before main. It may start the program again under a supervisor, and then never returns.
/// `defaults` is name, value, ..., null.
void start(Framework framework, const char* const* defaults) noexcept;

/// Makes the whole of a program that is not attached one case. Later calls do nothing, and neither
/// does one with `only_replay` in any other process.
void start_unattached(bool only_replay) noexcept;

/// Whether a supervisor is listening. If not, the adapter must leave all results as they are.
bool is_supervised() noexcept;

/// Returns how many iterations are left of `iterations`, which a resumed process must correct.
int begin_program(int iterations) noexcept;
void begin_iteration(const Iteration& iteration) noexcept;
void begin_suite(const char* name) noexcept;
void end_suite() noexcept;
void begin_case(const Case& test) noexcept;
Verdict end_case(Status status, const Outcome& outcome) noexcept;

/// Any thread may call it.
void note_failure(const char* file, int line, const char* message) noexcept;

/// Asked in running order, once an iteration, of each case that the framework would run.
bool wants_case(const char* name) noexcept;

/// What an earlier process of this run made of a case, or with "" of all that is outside cases.
/// Null if there is nothing. Valid until the next call.
const Outcome* recall(const char* name) noexcept;

/// One thread's run of a benchmark function.
struct BenchmarkRun {
  const char* name;      ///< In full, if the adapter could learn it; else empty.
  const char* function;  ///< Empty before Benchmark 1.8.
  const long long* arguments;
  int argument_count;
  int threads;
  long long iterations;
};

struct Counter {
  const char* name;
  double value;
};

/// Each thread calls these: before the library starts its timer, before it stops it, and after.
/// The counters end with a null name.
void before_loop(const BenchmarkRun& run) noexcept;
void loop_done() noexcept;
const Counter* after_loop(long long iterations) noexcept;

void pause_loop() noexcept;
void resume_loop() noexcept;
void fail_benchmark(const BenchmarkRun& run, const char* message) noexcept;

}  // namespace detail
}  // namespace gpuharness
#pragma GCC visibility pop
