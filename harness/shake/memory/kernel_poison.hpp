#pragma once

#include <set>
#include <unordered_map>

#include "harness/shake/shaker.hpp"

namespace gpuharness::shake {

/// GPUHARNESS_SHAKE=memory, for the memory that takes a kernel to fill. Shared memory keeps its
/// content from one kernel to the next, so all of it is filled just before a kernel that uses any.
/// A graph's allocation exists only while the graph runs, so the graph gains a node that fills it.
class KernelPoison : public intercept::Interceptor {
 public:
  /// The first so many launches of a kernel in a case get poison, and then each power of two.
  static constexpr std::uint64_t certain_launches = 8;

  explicit KernelPoison(Shaker& shaker)
      : Interceptor(intercept::launch_calls | intercept::memory_calls), shaker_(shaker) {}

  CUresult launch(const intercept::LaunchCall& call, intercept::Next next) override;
  CUresult destroy_context(const intercept::DestroyContextCall& call,
                           intercept::Next next) override;
  void prepare_graph(CUgraph graph) override;
  void forget_stream(CUstream stream) override;

  void begin_case(const std::string& name, bool is_replay_target) override;
  void end_case() override;

 private:
  struct Kernels {
    CUfunction for_shared = nullptr;
    CUfunction for_global = nullptr;
    int shared_bytes = 0;
    int multiprocessors = 0;
  };
  struct Use {
    std::uint64_t launches = 0;
    int static_shared_bytes = 0;
  };

  std::optional<Kernels> kernels(CUstream next_work);
  bool is_due(const intercept::LaunchCall& call);
  bool may_lack_room(CUstream stream);
  void poison_shared(const intercept::LaunchCall& call);
  void poison_node(CUgraph graph, CUgraphNode allocation, const Kernels& kernels);

  Shaker& shaker_;
  std::mutex mutex_;
  std::map<std::uint64_t, Kernels> by_context_id_;
  std::unordered_map<CUfunction, Use> uses_;
  std::set<CUstream> streams_with_wide_work_;
  std::atomic<std::uint64_t> unpoisoned_launches_{0};
  std::atomic<std::uint64_t> unpoisoned_nodes_{0};
};

}  // namespace gpuharness::shake
