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

/// What holds for a whole process.
struct Names {
  std::unordered_map<TextId, std::string> texts;
  std::map<std::pair<Labelled, std::uint32_t>, TextId> labels;
  std::map<std::uint32_t, Device> devices;
  std::unordered_map<TextId, std::uint32_t> local_bytes;

  /// Empty for no text, and for one that was lost.
  const std::string& text(TextId id) const;
  const std::string& label(Labelled what, std::uint32_t id) const;
  /// Takes a record of the kinds that belong here, and returns whether it was one.
  bool add(const RawRecord& record);

  std::string kernel(TextId id) const;
  std::string kernel(const Launch& launch) const;
};

struct Timing {
  std::uint64_t count = 0;
  std::uint64_t total_ns = 0;
  std::uint64_t min_ns = 0;
  std::uint64_t max_ns = 0;

  void add(std::uint64_t ns);
};

struct KernelTally {
  std::int64_t launched = 0;   ///< One by one, less refusals.
  std::int64_t delivered = 0;  ///< Of those, with a device record.
  std::uint64_t replayed = 0;  ///< From graphs.
  Timing timing;
  DeviceWork sample{};
};

/// Sums over every record of a scope, kept or not.
struct Tally {
  std::unordered_map<TextId, KernelTally> kernels;
  std::unordered_map<TextId, Timing> calls;
  std::uint64_t launches = 0;
  std::uint64_t graph_launches = 0;
  std::uint64_t copies = 0;
  std::uint64_t copied_bytes = 0;
  std::uint64_t memsets = 0;
  std::uint64_t untimed = 0;
  BusyTime busy;
};

struct Gap {
  std::string reason;
  std::uint64_t dropped = 0;
};

struct Scope;

/// Takes all calls, launches and device work of a scope that has more than is kept in memory.
class OverflowSink {
 public:
  virtual ~OverflowSink() = default;
  virtual void add(const OnThread<Call>& call) = 0;
  virtual void add(const OnThread<Launch>& launch) = 0;
  virtual void add(const RefusedLaunch& refusal) = 0;
  virtual void add(const DeviceWork& work) = 0;
};

/// For each kind of record in one scope.
struct Limits {
  std::uint64_t events = 0;  ///< Later ones are only counted.
  /// If set, calls, launches and work stay in memory only up to `in_memory`.
  std::function<std::shared_ptr<OverflowSink>(const Scope&)> open_overflow;
  std::uint64_t in_memory = 20'000;
};

/// Everything recorded in one case, or in one stretch of set-up.
struct Scope {
  ScopeId id = 0;
  std::optional<ScopeBegin> begin;
  std::optional<ScopeEnd> end;  ///< None if the process ended first.
  std::uint64_t last_time = 0;
  Tally tally;
  MemoryLedger memory;

  // Each list keeps its first records, up to the limit; `left_out` counts the others.
  std::vector<OnThread<Failure>> failures;
  std::vector<OnThread<Call>> calls;
  std::vector<OnThread<Launch>> launches;
  std::vector<DeviceWork> work;
  std::vector<OnThread<Range>> ranges;
  std::set<std::uint64_t> refused;
  std::vector<MemorySnapshot> snapshots;
  std::unordered_map<std::uint32_t, TextId> stacks;  ///< By correlation, as are the arguments.
  std::unordered_map<std::uint32_t, TextId> arguments;
  std::uint64_t left_out = 0;

  /// If there is one, the three lists that it takes hold only a sample: their first records.
  std::shared_ptr<OverflowSink> overflow;
  std::array<std::uint64_t, 3> streamed{};

  /// The kernel that ended last or never, whatever the limit.
  std::optional<DeviceWork> last_kernel;

  /// The newest launches, whatever the limit.
  std::deque<Launch> last_launches;
  /// The same for calls that returned an error or did not return.
  std::deque<OnThread<Call>> failed_or_open_calls;
  /// The first work that came without times, whatever the limit.
  std::vector<DeviceWork> unfinished;
  /// Of a timed loop: the device's busy time in each of its runs that had as many iterations.
  std::vector<std::uint64_t> repeats_busy_ns;

  std::optional<Fault> fault;
  std::vector<Notice> notices;
  std::vector<Gap> gaps;  ///< Found by the reader, and so not in the journal.

  void add(const RawRecord& record, const Limits& limits);

  bool is(ScopeKind kind) const { return begin && begin->kind == kind; }
  bool is_case() const { return is(ScopeKind::test) || is(ScopeKind::timed_loop); }

  /// Whether it failed, faulted, died or called break_at_next_launch().
  bool needs_attention() const {
    return !end || end->status == Status::failed || fault || !failures.empty();
  }
  bool used_gpu() const;
  /// That of a call's launch; 0 if it is neither among the first nor the newest.
  std::uint64_t launch_number(std::uint32_t correlation) const;
};

}  // namespace gpuharness::journal
