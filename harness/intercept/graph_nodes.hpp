#pragma once

#include <vector>

#include "harness/intercept/driver.hpp"

namespace gpuharness::intercept {

struct GraphNode {
  CUgraphNode handle = nullptr;
  CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
};

/// Gives a graph's nodes in the order in which they were added, each child graph followed by its
/// own.
std::vector<GraphNode> all_nodes_of(CUgraph graph, const Driver& driver);

}  // namespace gpuharness::intercept
