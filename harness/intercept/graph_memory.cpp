#include "harness/intercept/graph_memory.hpp"

#include "harness/intercept/graph_nodes.hpp"

namespace gpuharness::intercept {

GraphMemory::Nodes GraphMemory::nodes_of(CUgraph graph, const Driver& driver) {
  const InternalCalls internal;
  Nodes nodes;
  for (auto [node, type] : all_nodes_of(graph, driver)) {
    if (type == CU_GRAPH_NODE_TYPE_MEM_ALLOC) {
      CUDA_MEM_ALLOC_NODE_PARAMS parameters{};
      driver.call("cuGraphMemAllocNodeGetParams", node, &parameters);
      nodes.push_back({parameters.dptr, parameters.bytesize});
    } else if (type == CU_GRAPH_NODE_TYPE_MEM_FREE) {
      driver.call("cuGraphMemFreeNodeGetParams", node, &nodes.emplace_back().address);
    }
  }
  return nodes;
}

void GraphMemory::instantiated(CUgraphExec executable, Nodes nodes) {
  const std::lock_guard lock(mutex_);
  nodes_.erase(executable);  // The handle may be that of a graph which has been destroyed.
  if (nodes.empty()) return;
  nodes_[executable] = std::move(nodes);
  in_use_ = true;
}

bool GraphMemory::has_nodes(CUgraphExec executable) {
  if (!in_use_) return false;
  const std::lock_guard lock(mutex_);
  return nodes_.contains(executable);
}

GraphMemory::Nodes GraphMemory::launched(CUgraphExec executable) {
  if (!in_use_) return {};
  const std::lock_guard lock(mutex_);
  const auto found = nodes_.find(executable);
  if (found == nodes_.end()) return {};
  for (const Node& node : found->second) {
    if (node.bytes > 0) {
      live_.insert(node.address);
    } else {
      live_.erase(node.address);
    }
  }
  return found->second;
}

bool GraphMemory::freed(CUdeviceptr address) {
  if (!in_use_) return false;
  const std::lock_guard lock(mutex_);
  return live_.erase(address) > 0;
}

}  // namespace gpuharness::intercept
