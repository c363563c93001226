#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "common/journal/busy_time.hpp"
#include "common/journal/memory_ledger.hpp"
#include "common/journal/reader.hpp"

namespace gpuharness::journal {

/// The tables that all scopes of a process share: texts, labels, devices and facts about kernels.
struct Names {
  std::unordered_map<TextId, std::string> texts;
  std::map<std::pair<Labelled, std::uint32_t>, TextId> labels;
  std::map<std::uint32_t, Device> devices;
  std::unordered_map<TextId, std::uint32_t> local_bytes;
  std::unordered_map<TextId, std::uint64_t> code_hashes;
  std::set<TextId> libraries;
  std::set<TextId> parent_kernels;  ///< Those that can launch work from the device.

  /// Gives an empty text for the id 0, and for a text that the journal has lost.
  const std::string& text(TextId id) const;
  const std::string& label(Labelled what, std::uint32_t id) const;
  /// Stores a record if it belongs in these tables, and returns whether it did.
  bool add(const RawRecord& record);

  /// These give a kernel's demangled name, or a placeholder.
  std::string kernel(TextId id) const;
  std::string kernel(const Launch& launch) const;
};

struct Timing {
  std::uint64_t count = 0;
  std::uint64_t total_ns = 0;
  std::uint64_t min_ns = 0;
  std::uint64_t max_ns = 0;

  void add(std::uint64_t ns);
  void add(const Timing& other);
};

struct KernelTally {
  std::int64_t launched = 0;   ///< Direct launches that the driver accepted.
  std::int64_t delivered = 0;  ///< Direct launches for which CUPTI has delivered a record.
  std::uint64_t replayed = 0;  ///< Executions as a node of a graph.
  Timing timing;
  DeviceWork sample{};  ///< The latest record, for the kernel's registers and memory.
};

/// Sums over all records of a scope, including those that there was no room to keep.
struct Tally {
  std::unordered_map<TextId, KernelTally> kernels;
  std::unordered_map<TextId, Timing> calls;
  std::uint64_t launches = 0;
  std::uint64_t graph_launches = 0;
  std::uint64_t copies = 0;
  std::uint64_t copied_bytes = 0;
  std::uint64_t memsets = 0;
  std::uint64_t untimed = 0;
  std::set<std::uint32_t> threads;  ///< Those of the host that made CUDA calls.
  BusyTime busy;
};

/// A reason why records are missing, and how many if that is known.
struct Gap {
  std::string reason;
  std::uint64_t dropped = 0;
};

struct Scope;

/// Receives all calls, launches and device work of a scope that has too many to keep in memory.
class OverflowSink {
 public:
  virtual ~OverflowSink() = default;
  virtual void add(const OnThread<Call>& call) = 0;
  virtual void add(const OnThread<Launch>& launch) = 0;
  virtual void add(const RefusedLaunch& refusal) = 0;
  virtual void add(const DeviceWork& work) = 0;
};

/// How many records of each kind one scope keeps.
struct Limits {
  std::uint64_t events = 0;  ///< Records past this number are only counted.
  /// If this is set, a scope with more than `in_memory` calls, launches or pieces of device work
  /// sends them all to the sink that this function makes.
  std::function<std::shared_ptr<OverflowSink>(const Scope&)> open_overflow;
  std::uint64_t in_memory = 20'000;
};

struct ChildScope;

/// Everything recorded in one case, or in one stretch of set-up.
struct Scope {
  ScopeId id = 0;
  std::optional<ScopeBegin> begin;
  std::optional<ScopeEnd> end;  ///< Empty if the process ended before the scope did.
  std::uint64_t last_time = 0;
  Tally tally;
  MemoryLedger memory;

  // Each list keeps its first records, up to the limit; `left_out` counts the others.
  std::vector<OnThread<Failure>> failures;
  std::vector<OnThread<Call>> calls;
  std::vector<OnThread<Launch>> launches;
  std::vector<DeviceWork> work;
  std::vector<OnThread<Range>> ranges;
  std::set<std::uint64_t> refused;  ///< The numbers of the launches that the driver refused.
  std::vector<RefusedLaunch> first_refusals;
  std::vector<MemorySnapshot> snapshots;
  std::vector<BadAccess> bad_accesses;
  std::vector<Disturbance> disturbances;
  std::vector<CountedFunction> counted_functions;
  std::vector<LineCounts> line_counts;
  std::vector<Counter> counters;
  std::unordered_map<std::uint32_t, TextId> stacks;  ///< The key is a correlation id, as below.
  std::unordered_map<std::uint32_t, TextId> arguments;
  std::uint64_t left_out = 0;

  /// If there is an overflow sink, `calls`, `launches` and `work` hold only their first records.
  std::shared_ptr<OverflowSink> overflow;
  std::array<std::uint64_t, 3> streamed{};  ///< How many records of each of the three there were.

  // The next five are kept even when the lists above are full.

  /// The kernel that ended last, or one that never ended.
  std::optional<DeviceWork> last_kernel;

  /// The newest launches.
  std::deque<Launch> last_launches;
  /// The last few launches before the first failed assertion, in the order of their numbers.
  std::vector<Launch> launches_before_failure;
  /// The newest calls that returned an error or did not return.
  std::deque<OnThread<Call>> failed_or_open_calls;
  /// The first pieces of work that CUPTI delivered without times.
  std::vector<DeviceWork> unfinished;

  /// For a timed loop: the device's busy time in each of its runs with this number of iterations.
  std::vector<std::uint64_t> repeats_busy_ns;

  /// How many launches came before the first failed assertion. It is empty if none has failed.
  std::optional<std::uint64_t> first_failure_after;
  std::optional<Fault> fault;
  bool left_work_running = false;
  std::vector<Notice> notices;
  std::vector<Gap> gaps;  ///< Losses that the tool has noticed, which are not in the journal.

  /// What other processes did meanwhile. `tally` includes their work, and the lists above do not.
  std::vector<ChildScope> children;

  void add(const RawRecord& record, const Limits& limits);
  void add_child(ChildScope child);

  bool is(ScopeKind kind) const { return begin && begin->kind == kind; }
  bool is_case() const { return is(ScopeKind::test) || is(ScopeKind::timed_loop); }

  /// Whether it failed, faulted, died or called break_at_next_launch().
  bool needs_attention() const {
    return !end || end->status == Status::failed || fault || !failures.empty() ||
           !bad_accesses.empty();
  }
  bool used_gpu() const;
  /// The number of the launch that a call made, or 0 if that launch has not been kept.
  std::uint64_t launch_number(std::uint32_t correlation) const;
};

/// The records that a child process made during a scope of the test process. Its launches, streams
/// and correlation ids have numbers of their own.
struct ChildScope {
  std::string title;  ///< Such as "python3 (process 123)".
  Scope records;
  bool has_failed = false;  ///< The child has exited with an error, or was ended by a signal.
};

}  // namespace gpuharness::journal
