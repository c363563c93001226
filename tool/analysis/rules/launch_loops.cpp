// The rules about a slow call inside a loop of launches: `allocation-in-loop` and `sync-in-loop`.
//
// The records show no loops, so an unbroken series of like launches that each follow the call
// stands for one. A test's own loop over sizes or inputs is no such series, because its launches or
// allocations differ in size, or it copies data in each round.

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "tool/analysis/advice.hpp"
#include "tool/analysis/summary.hpp"

namespace gpuharness::analysis {
namespace {

constexpr std::uint64_t fewest_launches_of_a_loop = 16;

/// What a thread did from one of its launches up to and including the next.
struct LoopRound {
  const journal::Launch* launch = nullptr;
  const journal::Call* allocation = nullptr;  ///< The last one that is not stream-ordered.
  const journal::Call* wait = nullptr;
  std::uint64_t allocated_bytes = 0;
  std::uint64_t allocating_ns = 0;
  std::uint64_t idle_ns = 0;  ///< From the end of the previous launch's work to the start of this.
  bool frees = false;
  bool exchanges_data = false;  ///< It copies, or reads the time of an event.
};

bool is_blocking_allocation(std::string_view call_name) {
  const bool allocates = call_name.starts_with("cudaMalloc") || call_name.starts_with("cuMemAlloc");
  return allocates && call_name.find("Async") == std::string_view::npos;
}

std::map<std::uint32_t, std::vector<LoopRound>> rounds_by_thread(const journal::Scope& scope,
                                                                 const journal::Names& names) {
  std::unordered_map<std::uint32_t, const journal::Launch*> launch_of;
  std::unordered_map<std::uint32_t, const journal::DeviceWork*> work_of;
  std::unordered_map<std::uint32_t, std::uint64_t> bytes_of;
  for (const auto& launch : scope.launches) launch_of[launch.correlation] = &launch;
  for (const auto& work : scope.work) work_of[work.correlation] = &work;
  for (const auto& change : scope.memory.changes()) bytes_of[change.correlation] = change.bytes;

  std::map<std::uint32_t, std::vector<LoopRound>> rounds;
  std::map<std::uint32_t, std::uint64_t> work_ended_at;
  for (const auto& call : scope.calls) {
    LoopRound& round = rounds.try_emplace(call.thread, 1).first->second.back();
    const std::string& name = names.text(call.name);
    if (const auto launch = launch_of.find(call.correlation); launch != launch_of.end()) {
      round.launch = launch->second;
      if (const auto* work = work_of[call.correlation]; work != nullptr && work->timed()) {
        const std::uint64_t previous_end = std::exchange(work_ended_at[call.thread], work->end);
        if (previous_end != 0 && previous_end < work->start)
          round.idle_ns = work->start - previous_end;
      }
      rounds[call.thread].emplace_back();
    } else if (is_blocking_allocation(name)) {
      round.allocation = &call;
      round.allocated_bytes += bytes_of[call.correlation];
      round.allocating_ns += call.end - call.start;
    } else if (is_synchronisation(name)) {
      round.wait = &call;
    } else if (name.find("Memcpy") != std::string::npos ||
               name.find("Elapsed") != std::string::npos) {
      round.exchanges_data = true;
    } else if (name.find("Free") != std::string::npos) {
      round.frees = true;
    }
  }
  return rounds;
}

bool are_like_rounds(const LoopRound& a, const LoopRound& b) {
  const auto shape = [](const LoopRound& round) {
    return std::tie(round.launch->name, round.launch->grid, round.launch->block,
                    round.allocated_bytes);
  };
  return shape(a) == shape(b);
}

/// Rounds that repeat the same launches, with no copy among them.
struct LaunchLoop {
  std::uint64_t launches = 0;
  std::uint64_t cost_ns = 0;
  const LoopRound* last = nullptr;
};

/// Reports only the kernel whose loop costs the most. `slow_call` and `cost_ns` are the members of
/// a round that the rule is about.
Findings find_call_in_loop(const journal::Scope& scope, const journal::Names& names,
                           const journal::Call* LoopRound::*slow_call,
                           std::uint64_t LoopRound::*cost_ns, const char* rule,
                           const char* remedy) {
  if (scope.launches.size() < fewest_launches_of_a_loop) return {};
  const auto rounds = rounds_by_thread(scope, names);
  LaunchLoop worst;
  for (const auto& [thread, of_thread] : rounds) {
    std::map<journal::TextId, LaunchLoop>
        open_loops;  // The body of a loop may launch several kernels.
    for (const LoopRound& round : of_thread) {
      if (round.exchanges_data) open_loops.clear();
      if (round.exchanges_data || round.launch == nullptr || round.*slow_call == nullptr) continue;
      LaunchLoop& loop = open_loops[round.launch->name];
      // Buffers that are all kept could not be one buffer.
      if (round.allocation != nullptr && !round.frees) loop = {};
      if (loop.last != nullptr && !are_like_rounds(*loop.last, round)) loop = {};
      // A loop's first round may also start CUDA or load the kernel, which no remedy would spare.
      if (loop.launches++ > 0) loop.cost_ns += round.*cost_ns;
      loop.last = &round;
      const bool is_worse =
          std::tie(loop.cost_ns, loop.launches) > std::tie(worst.cost_ns, worst.launches);
      if (loop.launches >= fewest_launches_of_a_loop && is_worse) worst = loop;
    }
  }
  if (worst.last == nullptr) return {};
  const GpuTime gpu_time(scope);
  if (!gpu_time.is_real_share(worst.cost_ns)) return {};

  const journal::Call& call = *(worst.last->*slow_call);
  return {{.rule = rule,
           .message = names.text(call.name) + " comes before " + std::to_string(worst.launches) +
                      " launches of one kernel" + gpu_time.comparison(worst.cost_ns) + "; " +
                      remedy,
           .kernel = names.kernel(*worst.last->launch),
           .correlation = call.correlation}};
}

Findings find_allocation_in_loop(const journal::Scope& scope, const journal::Names& names) {
  return find_call_in_loop(scope, names, &LoopRound::allocation, &LoopRound::allocating_ns,
                           "allocation-in-loop",
                           "allocate once before the loop, or use cudaMallocAsync");
}

Findings find_sync_in_loop(const journal::Scope& scope, const journal::Names& names) {
  // A benchmark has to wait in its loop, or it would time only the launches.
  if (!scope.is(journal::ScopeKind::test)) return {};
  // After each wait the host may read such memory, which leaves no record.
  const auto& changes = scope.memory.changes();
  const bool host_shares_memory =
      std::any_of(changes.begin(), changes.end(),
                  [](const auto& change) { return change.kind != journal::MemoryKind::device; });
  if (host_shares_memory) return {};
  return find_call_in_loop(scope, names, &LoopRound::wait, &LoopRound::idle_ns, "sync-in-loop",
                           "work on one stream is in order anyway, so wait once after the loop (in "
                           "Thrust, use par_nosync)");
}

const RegisterCheck allocation_in_loop_check({.order = 80,
                                              .rules = {"allocation-in-loop"},
                                              .find = find_allocation_in_loop});
const RegisterCheck sync_in_loop_check({.order = 90,
                                        .rules = {"sync-in-loop"},
                                        .find = find_sync_in_loop});

}  // namespace
}  // namespace gpuharness::analysis
