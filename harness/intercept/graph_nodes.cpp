#include "harness/intercept/graph_nodes.hpp"

namespace gpuharness::intercept {

std::vector<GraphNode> all_nodes_of(CUgraph graph, const Driver& driver) {
  const InternalCalls internal;
  Driver::Entry<CUgraph, CUgraphNode*, std::size_t*> list_nodes;
  Driver::Entry<CUgraphNode, CUgraphNodeType*> type_of;
  driver.bind(list_nodes, "cuGraphGetNodes");
  driver.bind(type_of, "cuGraphNodeGetType");
  std::size_t count = 0;
  if (list_nodes(graph, nullptr, &count) != CUDA_SUCCESS || count == 0) return {};
  std::vector<CUgraphNode> handles(count);
  list_nodes(graph, handles.data(), &count);

  std::vector<GraphNode> nodes;
  for (CUgraphNode handle : handles) {
    GraphNode node{handle};
    type_of(handle, &node.type);
    nodes.push_back(node);
    if (node.type != CU_GRAPH_NODE_TYPE_GRAPH) continue;
    CUgraph child = nullptr;
    driver.call("cuGraphChildGraphNodeGetGraph", handle, &child);
    for (const GraphNode& inner : all_nodes_of(child, driver)) nodes.push_back(inner);
  }
  return nodes;
}

std::vector<LaunchCall> launches_in(CUgraph graph) {
  const Driver& driver = Driver::installed();
  const InternalCalls internal;
  std::vector<LaunchCall> launches;
  for (auto [node, type] : all_nodes_of(graph, driver)) {
    CUDA_KERNEL_NODE_PARAMS kernel{};
    if (type != CU_GRAPH_NODE_TYPE_KERNEL ||
        driver.call("cuGraphKernelNodeGetParams_v2", node, &kernel) != CUDA_SUCCESS)
      continue;
    LaunchCall& launch = launches.emplace_back();
    launch.known.is_kernel = kernel.func == nullptr;
    launch.function =
        launch.known.is_kernel ? reinterpret_cast<CUfunction>(kernel.kern) : kernel.func;
  }
  return launches;
}

}  // namespace gpuharness::intercept
