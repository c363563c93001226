#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "harness/intercept/copy_regions.hpp"
#include "harness/intercept/graph_nodes.hpp"

namespace gpuharness::intercept {

/// The copy nodes of each executable graph, as they were when it was instantiated. The program may
/// have changed them since.
class GraphCopies {
 public:
  void instantiated(CUgraphExec executable, CUgraph graph, const Driver& driver) {
    const InternalCalls internal;
    std::vector<CopyCall> copies;
    for (const GraphNode& node : all_nodes_of(graph, driver)) {
      CUDA_MEMCPY3D shape{};
      if (node.type == CU_GRAPH_NODE_TYPE_MEMCPY &&
          driver.call("cuGraphMemcpyNodeGetParams", node.handle, &shape) == CUDA_SUCCESS) {
        copies.push_back(regions_of(shape));
      }
    }
    const std::lock_guard lock(mutex_);
    by_graph_[executable] = std::move(copies);
  }

  /// The addresses from which the graph's copies fill `address`.
  std::vector<std::uint64_t> sources_of(CUgraphExec executable, std::uint64_t address) {
    const std::lock_guard lock(mutex_);
    std::vector<std::uint64_t> sources;
    for (const CopyCall& copy : by_graph_[executable]) {
      if (const auto position = copy.to.position_of(address))
        sources.push_back(copy.from.address_at(*position));
    }
    return sources;
  }

 private:
  std::mutex mutex_;
  std::map<CUgraphExec, std::vector<CopyCall>> by_graph_;
};

}  // namespace gpuharness::intercept
