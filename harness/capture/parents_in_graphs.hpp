#pragma once

#include <mutex>
#include <set>
#include <string>

#include "harness/intercept/graph_nodes.hpp"
#include "harness/intercept/kernel_info.hpp"

namespace gpuharness::capture {

/// Recognises a graph in which a kernel can launch work from the device. Such a kernel faults with
/// an illegal instruction if CUPTI 13.0 traces the graph.
class ParentsInGraphs {
 public:
  void add_parent(std::string_view symbol) {
    const std::lock_guard lock(mutex_);
    parents_.emplace(symbol);
  }

  /// Adding a kernel to a graph loads its module, so every parent in `graph` is known by now.
  bool has_parent(CUgraph graph) {
    std::unique_lock lock(mutex_);
    const auto parents = parents_;
    lock.unlock();
    if (parents.empty()) return false;

    for (const intercept::LaunchCall& launch : intercept::launches_in(graph)) {
      const char* symbol = intercept::kernel_symbol(launch);
      if (symbol != nullptr && parents.contains(symbol)) return true;
    }
    return false;
  }

 private:
  std::mutex mutex_;
  std::set<std::string> parents_;
};

}  // namespace gpuharness::capture
