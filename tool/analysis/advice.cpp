#include "tool/analysis/advice.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "tool/analysis/summary.hpp"

namespace gpuharness::analysis {
namespace {

using journal::DeviceWork;
using journal::WorkKind;

constexpr std::uint64_t loop_turns = 16;
constexpr std::uint64_t tiny_copy_bytes = 1024;
constexpr std::uint64_t many_copies = 64;
constexpr std::uint64_t long_gap_ns = 50'000'000;
constexpr std::uint64_t long_kernel_ns = 1'000'000;
constexpr std::size_t most_kernels_a_rule = 10;

class Adviser {
 public:
  Adviser(const journal::Scope& scope, const journal::Names& names, Findings& findings)
      : scope_(scope), names_(names), findings_(findings) {}

  void advise() {
    copies();
    default_stream();
    in_launch_loop("allocation-in-loop", "allocate once before the loop, or use cudaMallocAsync",
                   [](std::string_view call) {
                     return (call.starts_with("cudaMalloc") || call.starts_with("cuMemAlloc")) &&
                            call.find("Async") == std::string_view::npos;
                   });
    // A benchmark has to wait in its loop.
    if (scope_.is(journal::ScopeKind::test)) {
      in_launch_loop("sync-in-loop",
                     "work on one stream is in order anyway, so wait once after the loop",
                     is_synchronisation);
    }
    idle_gap();
    kernels();
  }

 private:
  Finding& add(const DeviceWork& work, const char* rule, std::string message) {
    return findings_.emplace_back(finding_at(work, scope_, names_, rule, std::move(message)));
  }

  void copies() {
    if (scope_.tally.copies == 0) return;
    std::unordered_set<std::uint32_t> asynchronous;
    for (const auto& call : scope_.calls) {
      if (names_.text(call.name).find("Async") != std::string::npos)
        asynchronous.insert(call.correlation);
    }
    std::vector<const DeviceWork*> pageable;
    std::vector<const DeviceWork*> tiny;
    for (const auto& work : scope_.work) {
      if (work.kind != WorkKind::copy) continue;
      if (work.bytes <= tiny_copy_bytes) tiny.push_back(&work);
      if (names_.text(work.name).ends_with("(pageable)") && asynchronous.contains(work.correlation))
        pageable.push_back(&work);
    }
    if (!pageable.empty()) {
      add(*pageable[0], "pageable-async-copy",
          os::counted(pageable.size(), "asynchronous copy uses", "asynchronous copies use") +
              " pageable host memory, and may block the host; allocate it with cudaMallocHost")
          .bytes = pageable[0]->bytes;
    }
    if (tiny.size() >= many_copies) {
      add(*tiny[0], "tiny-copies",
          std::to_string(tiny.size()) + " copies are of 1 KiB or less; gather them into one");
    }
  }

  void default_stream() {
    const DeviceWork* on_legacy = nullptr;
    bool elsewhere = false;
    for (const auto& work : scope_.work) {
      if (work.kind != WorkKind::kernel || work.graph != 0) continue;
      const bool legacy = names_.labels.contains({journal::Labelled::legacy_stream, work.stream});
      if (legacy && on_legacy == nullptr) on_legacy = &work;
      elsewhere = elsewhere || !legacy;
    }
    if (on_legacy == nullptr || !elsewhere) return;
    add(*on_legacy, "default-stream",
        "a kernel runs on the legacy default stream beside other streams, which either wait for it "
        "or "
        "race with it; pass it a stream");
  }

  /// Counts the launches that follow such a call, where their thread has launched that kernel
  /// before.
  void in_launch_loop(const char* rule, const char* remedy, bool (*matches)(std::string_view)) {
    if (scope_.launches.size() < loop_turns) return;
    std::unordered_map<std::uint32_t, journal::TextId> kernel_of_call;
    for (const auto& launch : scope_.launches) kernel_of_call[launch.correlation] = launch.name;
    std::map<std::uint32_t, const journal::Call*> since_launch;
    std::map<journal::TextId, std::pair<std::uint64_t, const journal::Call*>> turns;
    for (const auto& call : scope_.calls) {
      const auto launch = kernel_of_call.find(call.correlation);
      if (launch == kernel_of_call.end()) {
        if (matches(names_.text(call.name))) since_launch[call.thread] = &call;
      } else if (const auto* offender = std::exchange(since_launch[call.thread], nullptr)) {
        turns[launch->second] = {turns[launch->second].first + 1, offender};
      }
    }
    const auto worst = std::max_element(turns.begin(), turns.end(), [](auto& a, auto& b) {
      return a.second.first < b.second.first;
    });
    if (worst == turns.end() || worst->second.first < loop_turns) return;
    const auto [count, call] = worst->second;
    findings_.push_back({.rule = rule,
                         .message = names_.text(call->name) + " comes before " +
                                    std::to_string(count) + " launches of one kernel; " + remedy,
                         .kernel = names_.kernel(worst->first),
                         .correlation = call->correlation});
  }

  void idle_gap() {
    std::vector<const DeviceWork*> timed;
    for (const auto& work : scope_.work) {
      if (work.timed()) timed.push_back(&work);
    }
    std::sort(timed.begin(), timed.end(), [](auto* a, auto* b) { return a->start < b->start; });
    const DeviceWork* after = nullptr;
    std::uint64_t longest = long_gap_ns;
    std::uint64_t busy_until = timed.empty() ? 0 : timed[0]->end;
    for (const DeviceWork* work : timed) {
      if (work->start > busy_until && work->start - busy_until > longest) {
        longest = work->start - busy_until;
        after = work;
      }
      busy_until = std::max(busy_until, work->end);
    }
    if (after == nullptr) return;
    add(*after, "idle-gap",
        "the device was idle for " + std::to_string(longest / 1'000'000) +
            " ms before this work; queue it earlier, or overlap the host's work with it");
  }

  void kernels() {
    std::set<journal::TextId> local;
    std::set<journal::TextId> small;
    for (const auto& work : scope_.work) {
      if (work.kind != WorkKind::kernel) continue;
      if (work.local_bytes > 0 && local.size() < most_kernels_a_rule &&
          local.insert(work.name).second) {
        add(work, "local-memory",
            "each thread uses " + std::to_string(work.local_bytes) +
                " bytes of local memory; look for spills with nvcc -Xptxas -v, and for "
                "arrays with a variable index")
            .bytes = work.local_bytes;
      }
      const auto device = names_.devices.find(work.device);
      const std::uint64_t blocks = std::uint64_t{work.grid[0]} * work.grid[1] * work.grid[2];
      if (device == names_.devices.end() || blocks >= device->second.multiprocessors / 2) continue;
      if (work.timed() && work.end - work.start >= long_kernel_ns &&
          small.size() < most_kernels_a_rule && small.insert(work.name).second) {
        add(work, "small-grid",
            "a kernel of over 1 ms has " + os::counted(blocks, "block", "blocks") + " for " +
                std::to_string(device->second.multiprocessors) +
                " multiprocessors; spread its work over more blocks");
      }
    }
  }

  const journal::Scope& scope_;
  const journal::Names& names_;
  Findings& findings_;
};

}  // namespace

Finding finding_at(const DeviceWork& work, const journal::Scope& scope, const journal::Names& names,
                   std::string rule, std::string message) {
  Finding finding{
      .rule = std::move(rule), .message = std::move(message), .correlation = work.correlation};
  if (work.kind == WorkKind::kernel) finding.kernel = names.kernel(work.name);
  finding.launch = scope.launch_number(work.correlation);
  return finding;
}

void add_advice(const journal::Scope& scope, const journal::Names& names, Findings& findings) {
  Adviser(scope, names, findings).advise();
}

}  // namespace gpuharness::analysis
