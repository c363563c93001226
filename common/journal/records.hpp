#pragma once

#include <array>
#include <cstdint>

#include "common/journal/counts.hpp"

/// The journal's records. Journals of earlier releases must stay readable, so a record may gain
/// members at its end and an enumeration may gain values, but nothing may move. Times are
/// os::now_ns().
namespace gpuharness::journal {

/// Stands for a text, which each thread that uses it stores in the journal. 0 means no text.
using TextId = std::uint64_t;
using ScopeId = std::uint32_t;
using Dim3 = std::array<std::uint32_t, 3>;

enum class Tag : std::uint16_t {
  text = 1,
  scope_begin,
  scope_end,
  failure,
  call,
  launch,
  refusal,
  work,
  memory,
  range,
  label,
  notice,
  device,
  kernel_facts,
  fault,
  call_note,
  memory_snapshot,
  work_left_running,
  parent_kernel,
  bad_access,
  disturbance,
  counted_function,
  line_counts,
  counter,
  library,
};

/// A process is always in exactly one scope: a case, or the set-up and tear-down between cases.
enum class ScopeKind : std::uint32_t {
  setup,
  test,
  timed_loop,     ///< One run of a benchmark's loop, which may turn out to be a calibration.
  between_loops,  ///< A benchmark program's time outside its timed loops.
};
enum class Status : std::uint32_t { passed, failed, skipped, crashed, hung };

struct ScopeBegin {
  static constexpr Tag tag = Tag::scope_begin;
  std::uint64_t time;
  std::uint64_t unix_ms;
  TextId name;
  TextId file;
  std::uint32_t line;
  ScopeKind kind;
  std::uint32_t iteration;   ///< The round of --gtest_repeat, counted from 0 in this process.
  std::uint32_t seed;        ///< GoogleTest's random seed in this round.
  std::uint32_t first_seed;  ///< GoogleTest's random seed in round 0.
  std::uint32_t thread;
};

struct ScopeEnd {
  static constexpr Tag tag = Tag::scope_end;
  std::uint64_t time;
  Status status;
  std::uint32_t unused;
  std::uint64_t iterations;  ///< For a timed loop: the sum of all its threads' iterations.
  std::uint64_t host_ns;     ///< How long the case took, without the harness's wait for the device.
  std::uint64_t sanitizer_log_bytes;  ///< The size that compute-sanitizer's log had by then.
};

/// A failed assertion, or a call of break_at_next_launch().
struct Failure {
  static constexpr Tag tag = Tag::failure;
  std::uint64_t time;
  std::uint64_t launches_before;
  TextId file;
  TextId message;
  std::uint32_t line;
  std::uint32_t is_break_request;
  std::uint64_t
      is_fatal;  ///< The assertion ends its function, as ASSERT_EQ does and EXPECT_EQ does not.
};

/// A call of the CUDA runtime, or one of the driver that the runtime did not make.
struct Call {
  static constexpr Tag tag = Tag::call;
  std::uint64_t start;
  std::uint64_t end;  ///< 0 if it never returned.
  TextId name;
  std::uint32_t correlation;
  std::uint16_t result;
  std::uint16_t is_driver;
};

/// A kernel or graph launch, written before the driver sees it.
struct Launch {
  static constexpr Tag tag = Tag::launch;
  std::uint64_t time;
  std::uint64_t number;  ///< Counted from 1 in each scope.
  TextId name;           ///< The kernel's mangled name, or 0 for a graph.
  Dim3 grid;
  Dim3 block;
  std::uint32_t shared_bytes;
  std::uint32_t correlation;
  std::uint32_t stream;
  std::uint32_t is_graph;
  TextId stack;  ///< The host stack, as os::stack_text gives it, or 0.
  Dim3 cluster;  ///< The size of a cluster in blocks, if the call gave one. Otherwise zeros.
  std::uint32_t unused;
};

/// The driver returned an error for a launch and ran nothing.
struct RefusedLaunch {
  static constexpr Tag tag = Tag::refusal;
  std::uint64_t number;
  TextId name;
  std::uint32_t result;
  std::uint32_t is_graph;
};

enum class WorkKind : std::uint32_t { kernel, copy, memset };

/// A kernel, copy or memset that a device ran, as CUPTI reported it.
struct DeviceWork {
  static constexpr Tag tag = Tag::work;
  std::uint64_t start;
  std::uint64_t end;
  TextId name;
  std::uint64_t bytes;
  WorkKind kind;
  std::uint32_t correlation;
  std::uint32_t device;
  std::uint32_t context;
  std::uint32_t stream;
  std::uint32_t graph;  ///< The graph that it was part of, or 0.
  Dim3 grid;
  Dim3 block;
  std::uint32_t registers;
  std::uint32_t shared_bytes;
  std::uint32_t local_bytes;  ///< The local memory of each thread.
  std::uint32_t
      further_copies;  ///< The driver has merged this many more copies of a batch into it.
  Dim3 cluster;        ///< The size of a cluster in blocks, or zeros.
  std::uint32_t unused;

  bool timed() const { return start != 0 && end >= start; }
};

/// `becomes_pool` takes an allocation back, because the buffers inside it count in its place.
enum class MemoryChange : std::uint16_t { allocate, release, context_end, becomes_pool };
enum class MemoryKind : std::uint16_t { device, managed, pinned };

/// An allocation, a release, or the end of a context together with all its memory. For an array and
/// for the memory of cuMemCreate, `address` is a handle or an id.
struct Memory {
  static constexpr Tag tag = Tag::memory;
  std::uint64_t time;
  std::uint64_t address;
  std::uint64_t bytes;
  std::uint32_t correlation;
  std::uint32_t context;
  std::uint32_t device;
  MemoryChange change;
  MemoryKind kind;
};

enum class RangeEdge : std::uint64_t { push, pop, start, end, mark };

/// An NVTX event.
struct Range {
  static constexpr Tag tag = Tag::range;
  std::uint64_t time;
  TextId name;
  TextId domain;
  std::uint64_t id;  ///< Pairs start with end.
  RangeEdge edge;
};

enum class Labelled : std::uint32_t { os_thread, thread, stream, legacy_stream };

/// The name of a thread, from the system or from NVTX, or of a stream.
struct Label {
  static constexpr Tag tag = Tag::label;
  TextId name;
  Labelled what;
  std::uint32_t id;
};

enum class NoticeKind : std::uint64_t {
  remark,          ///< Nothing is missing, but the reader should know.
  gap,             ///< This scope's capture is incomplete.
  unavailable,     ///< The capture of this scope and of every later one is incomplete.
  lasting_remark,  ///< A remark that applies to every later scope too.
  finding,         ///< A finding that only the test process can make, as "RULE: MESSAGE".
};

/// A message from the harness about the recording itself.
struct Notice {
  static constexpr Tag tag = Tag::notice;
  TextId text;
  std::uint64_t dropped;
  NoticeKind kind;
};

struct Device {
  static constexpr Tag tag = Tag::device;
  TextId name;
  std::uint32_t ordinal;
  std::uint32_t multiprocessors;
};

/// What the driver says about a kernel. CUPTI's figure for local memory omits the stack frame.
struct KernelFacts {
  static constexpr Tag tag = Tag::kernel_facts;
  TextId name;
  std::uint64_t local_bytes;
  std::uint64_t code_hash;  ///< As debuginfo::code_hash gives it, or 0.
};

/// A shared library that the process has loaded, and that is not the system's or NVIDIA's.
struct Library {
  static constexpr Tag tag = Tag::library;
  TextId path;
};

/// The first device fault that the process saw.
struct Fault {
  static constexpr Tag tag = Tag::fault;
  std::uint64_t time;
  TextId error;
  /// The launch that caused it. This is 0 unless the device was waited for around each launch.
  std::uint64_t launch;
  /// An earlier scope whose work was still on the device and may be the cause, or 0.
  std::uint64_t left_running_in;
};

/// The harness stopped waiting for this scope's work, which went on running.
struct WorkLeftRunning {
  static constexpr Tag tag = Tag::work_left_running;
  std::uint64_t time;
};

/// A kernel that can launch work from the device, which CUPTI does not report.
struct ParentKernel {
  static constexpr Tag tag = Tag::parent_kernel;
  TextId name;
};

enum class CallDetail : std::uint32_t {
  stack,      ///< The host stack, as os::stack_text gives it.
  arguments,  ///< The bytes of each kernel argument in hexadecimal, with spaces between.
};

/// Further detail about the call with this correlation id.
struct CallNote {
  static constexpr Tag tag = Tag::call_note;
  TextId text;
  std::uint32_t correlation;
  CallDetail what;
};

/// How an access outside an allocation came to light.
enum class AccessSeen : std::uint32_t {
  in_pattern,  ///< The pattern around the allocation has changed, so something has written there.
  copy_reads,
  copy_writes,
  kernel_reads,
  kernel_writes,
};

/// An access before or after an allocation, or to one that has been freed.
struct BadAccess {
  static constexpr Tag tag = Tag::bad_access;
  std::int64_t offset;  ///< Where its bad part begins, from the start of the allocation.
  std::uint64_t bytes;  ///< The size of that part.
  std::uint64_t allocation_bytes;
  TextId allocated_at;  ///< This and the next two are host stacks, as os::stack_text gives them.
  TextId freed_at;
  TextId copied_at;
  AccessSeen seen;
  MemoryKind kind;
  std::uint16_t is_freed;
};

/// What a Disturbance was applied to, or could have been.
enum class Operation : std::uint32_t { launch, copy, memset, allocation, release };

/// One thing that shaking did in a replay. For `streams`, operations that were not held back are
/// recorded too.
struct Disturbance {
  static constexpr Tag tag = Tag::disturbance;
  std::uint64_t number;  ///< Each kind of shaking counts for itself, from 1 in each case.
  std::uint64_t launch;
  std::uint64_t bytes;   ///< For `warps` this is the number of the schedule.
  std::uint64_t stream;  ///< The handle of the operation's stream.
  TextId name;           ///< The mangled name of a kernel.
  TextId stack;
  Operation operation;
  std::uint32_t is_applied;
};

/// A kernel or device function whose instructions were counted in this scope.
struct CountedFunction {
  static constexpr Tag tag = Tag::counted_function;
  TextId name;
  std::uint64_t code_hash;
  TextId file;  ///< With `line`, where it is declared.
  std::uint32_t line;
  std::uint16_t architecture;  ///< The GPU's, such as 90.
  std::uint16_t is_kernel;
};

/// The counts of one source line of such a function. A line that never ran has a record too.
struct LineCounts {
  static constexpr Tag tag = Tag::line_counts;
  TextId function;
  TextId file;
  TextId
      caller_file;  ///< With `caller_line`, the call in the kernel that inlined most of its cost.
  std::uint32_t line;
  std::uint32_t caller_line;
  Counts counts;
};

/// One figure of a launch that the hardware counters have measured.
struct Counter {
  static constexpr Tag tag = Tag::counter;
  std::uint64_t launch;
  TextId kernel;
  Dim3 grid;
  Dim3 block;
  TextId name;         ///< One of those in counter_names.hpp.
  std::uint64_t bits;  ///< Those of a double.
};

/// What a replay saw in device memory after a launch.
struct MemorySnapshot {
  static constexpr Tag tag = Tag::memory_snapshot;
  std::uint64_t launch;
  std::uint64_t digest;     ///< A hash of the buffers that the launch changed.
  TextId non_finite;        ///< Where the launch wrote a NaN or an infinity, or 0.
  std::uint32_t cut_short;  ///< Its buffers exceed GPUHARNESS_SCAN_MB, and were read only in part.
  std::uint32_t untyped;    ///< It changed a buffer whose element type is not known.
};

}  // namespace gpuharness::journal
