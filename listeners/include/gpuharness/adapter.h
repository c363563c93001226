/* The interface between a test framework's adapter and libgpuharness. An adapter is compiled into
 * the user's program, and tells the library when the program, its suites and its cases begin and
 * end. The interface is plain C, so the program may be built with any compiler or standard library.
 *
 * A library serves every adapter of its own interface version or an earlier one. So within one
 * soname nothing here may be removed or changed. A later version may add functions, and may add
 * members to the end of gpuharness_adapter.
 *
 * No function throws. Unless its comment says otherwise, a function keeps none of the pointers that
 * it is given, and must be called on the thread that runs the framework. */
#ifndef GPUHARNESS_ADAPTER_H
#define GPUHARNESS_ADAPTER_H

#define GPUHARNESS_ADAPTER_VERSION 4

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif

/* What the framework runs. */
enum gpuharness_unit {
  GPUHARNESS_UNIT_CASES,      /* Test cases, reported through gpuharness_begin_case. */
  GPUHARNESS_UNIT_TIMED_LOOPS /* Benchmarks, reported through gpuharness_before_loop. */
};

struct gpuharness_adapter {
  int version; /* GPUHARNESS_ADAPTER_VERSION */
  /* The name under which the gpuharness command has a driver for this framework. A runner of your
   * own gives "custom". */
  const char* framework;
  enum gpuharness_unit unit;
  /* The project's default settings: names and values in turn, and then a null pointer. */
  const char* const* defaults;
};

/* Call this first, before main and before any CUDA call. If the settings ask for a supervisor, the
 * program is started again under one, and the call does not return. */
void gpuharness_start(const struct gpuharness_adapter* adapter);

/* Whether a supervisor is listening. If none is, the adapter must leave all results as they are. */
int gpuharness_is_supervised(void);

/* Whether this process repeats a recorded case. The adapter should then write no report, and let
 * the program's output through. This function came with version 4. */
int gpuharness_is_replay(void);

/* Test cases */

/* Call this when the framework has read its flags. It returns how many of the `iterations` are
 * still to be run, which is fewer in a process that resumes the work of another. */
int gpuharness_begin_program(int iterations);

/* One round of all selected cases. */
struct gpuharness_iteration {
  int index;
  int count; /* Negative if the rounds go on for ever. */
  int seed;
  int stops_at_failure;
};
void gpuharness_begin_iteration(const struct gpuharness_iteration* iteration);

/* Ask this once in each iteration, in running order, about every case that the framework would run.
 * It returns 0 for a case that must be passed over, as in a replay or after a resume. */
int gpuharness_wants_case(const char* name);

/* Suites are optional. A suite's cases have its name, or begin with that and a full stop. */
void gpuharness_begin_suite(const char* name);
void gpuharness_end_suite(void);

/* `file` may be null. */
void gpuharness_begin_case(const char* name, const char* file, int line);

/* Reports a failed assertion as it happens. Any thread may call it, and `file` may be null. */
void gpuharness_note_failure(const char* file, int line, const char* message);
/* Call this instead for an assertion that leaves its function, so that what follows only cleans up.
 * This function came with version 3. */
void gpuharness_note_fatal_failure(const char* file, int line, const char* message);

enum gpuharness_status { GPUHARNESS_PASSED, GPUHARNESS_FAILED, GPUHARNESS_SKIPPED };

/* These numbers are GoogleTest's too. */
enum gpuharness_part_type {
  GPUHARNESS_PART_SUCCESS,
  GPUHARNESS_PART_FAILURE,
  GPUHARNESS_PART_FATAL_FAILURE,
  GPUHARNESS_PART_SKIP
};

/* One failure or skip of a case. */
struct gpuharness_result_part {
  int type; /* It is a gpuharness_part_type. */
  const char* file;
  int line;
  const char* message;
};

/* Everything that the framework needs in order to report a case without running it. */
struct gpuharness_case_result {
  const struct gpuharness_result_part* parts;
  int part_count;
  const char* const* properties; /* Names and values in turn, and then a null pointer. */
  long long start_ms;
  long long elapsed_ms;
};

/* Its pointers are valid until the next case ends. */
struct gpuharness_verdict {
  const char* failure_message;   /* If it is not null, the adapter must fail the case with it. */
  const char* const* properties; /* To be added to the case's report, in the form given above. */
};

/* Waits for the case's GPU work and for the supervisor's verdict. After a device fault the
 * supervisor ends the process instead, and the call does not return. */
struct gpuharness_verdict gpuharness_end_case(enum gpuharness_status status,
                                              const struct gpuharness_case_result* result);

/* Gives the result that a case had in an earlier process of this run, or null if it had none. The
 * name "" stands for the failures outside all cases. Ask for it once at the end of each iteration:
 * the library takes that question for the iteration's end. The result is valid until the next call.
 */
const struct gpuharness_case_result* gpuharness_earlier_result(const char* name);

/* A process that hands its cases out to workers calls this in place of the functions above. It
 * gives the words to put before the path of each worker's program, and then a null pointer. It
 * gives null if there is no supervisor. A worker is not resumed. If it ends in a case, a new file
 * in the folder `lost_cases` holds that case's name, a null byte, and why it failed. This function
 * came with version 4. */
const char* const* gpuharness_worker_launcher(const char* lost_cases);

/* Benchmarks. Every thread of a benchmark calls these. */

/* One thread's run of a benchmark function. */
struct gpuharness_benchmark_run {
  const char* name;     /* The benchmark's full name, or "" if the adapter could not learn it. */
  const char* function; /* The name without arguments, or "" likewise. */
  const long long* arguments;
  int argument_count;
  int threads;
  long long iterations;
};

struct gpuharness_counter {
  const char* name;
  double value;
};

/* Call this before the framework starts its timer. */
void gpuharness_before_loop(const struct gpuharness_benchmark_run* run);
/* Call this after the last iteration, before the framework stops its timer. */
void gpuharness_loop_done(void);
/* Call this after the timer has stopped. It gives the counters to add to the benchmark's row, and
 * then one with a null name. */
const struct gpuharness_counter* gpuharness_after_loop(long long iterations);

/* The GPU work between these two is left out of the counters and the trace. */
void gpuharness_pause_loop(void);
void gpuharness_resume_loop(void);

void gpuharness_fail_benchmark(const struct gpuharness_benchmark_run* run, const char* message);
/* The benchmark has skipped itself without an error. This function came with version 2. */
void gpuharness_skip_benchmark(const struct gpuharness_benchmark_run* run);

#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop

#endif
