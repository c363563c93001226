#pragma once

#include <vector>

#include "harness/intercept/calls.hpp"
#include "harness/intercept/driver.hpp"

namespace gpuharness::intercept {

struct GraphNode {
  CUgraphNode handle = nullptr;
  CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
};

/// Gives a graph's nodes in the order in which they were added, each child graph followed by its
/// own.
std::vector<GraphNode> all_nodes_of(CUgraph graph, const Driver& driver);

/// Gives a launch for each kernel node among those, of which only the kernel is filled in.
std::vector<LaunchCall> launches_in(CUgraph graph);

}  // namespace gpuharness::intercept
