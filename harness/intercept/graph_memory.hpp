#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <vector>

#include "harness/intercept/driver.hpp"

namespace gpuharness::intercept {

/// Follows the memory that graphs allocate and free through their memory nodes. No call of the
/// program shows that: a captured cudaMallocAsync allocates nothing until the graph is launched.
/// CUPTI reports only some of it, and the driver's reserve of 32 MiB or more in its place.
class GraphMemory {
 public:
  struct Node {
    CUdeviceptr address = 0;
    std::uint64_t bytes = 0;  ///< 0 for a node that frees.
  };
  using Nodes = std::vector<Node>;

  /// Gives the memory nodes of a graph, in the order in which they were added.
  static Nodes nodes_of(CUgraph graph, const Driver& driver);

  void instantiated(CUgraphExec executable, Nodes nodes);

  bool has_nodes(CUgraphExec executable);

  /// Gives what a launch of the graph allocates and frees.
  Nodes launched(CUgraphExec executable);

  /// Returns whether `address`, which the program has freed, had been allocated by a graph.
  bool freed(CUdeviceptr address);

 private:
  std::atomic<bool> in_use_{false};  ///< It spares most programs the lock.
  std::mutex mutex_;
  std::map<CUgraphExec, Nodes> nodes_;
  std::set<CUdeviceptr> live_;
};

}  // namespace gpuharness::intercept
