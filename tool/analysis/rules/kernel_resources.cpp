// The rules about how a single kernel uses the device: `local-memory` and `small-grid`. They share
// one check, so that their findings are listed together, in the order in which the kernels ran.

#include <set>

#include "common/os/text.hpp"
#include "tool/analysis/rule_check.hpp"

namespace gpuharness::analysis {
namespace {

std::optional<Finding> judge_local_memory(const journal::DeviceWork& kernel,
                                          const journal::Scope& scope,
                                          const journal::Names& names) {
  if (kernel.local_bytes == 0) return std::nullopt;
  Finding finding = finding_at(kernel, scope, names, "local-memory",
                               "each thread uses " + std::to_string(kernel.local_bytes) +
                                   " bytes of local memory; look for spills with nvcc -Xptxas -v, "
                                   "and for arrays with a variable index");
  finding.bytes = kernel.local_bytes;
  return finding;
}

std::optional<Finding> judge_grid_size(const journal::DeviceWork& kernel,
                                       const journal::Scope& scope, const journal::Names& names) {
  constexpr std::uint64_t long_kernel_ns = 1'000'000;
  if (!kernel.timed() || kernel.end - kernel.start < long_kernel_ns) return std::nullopt;
  const auto device = names.devices.find(kernel.device);
  if (device == names.devices.end()) return std::nullopt;

  const std::uint32_t multiprocessors = device->second.multiprocessors;
  const std::uint64_t blocks = std::uint64_t{kernel.grid[0]} * kernel.grid[1] * kernel.grid[2];
  if (blocks >= multiprocessors / 2) return std::nullopt;
  return finding_at(kernel, scope, names, "small-grid",
                    "a kernel of over 1 ms has " + os::counted(blocks, "block", "blocks") +
                        " for " + std::to_string(multiprocessors) +
                        " multiprocessors; spread its work over more blocks");
}

/// Each rule reports a kernel once, however often it ran, and stops after a few kernels.
Findings find_poor_resource_use(const journal::Scope& scope, const journal::Names& names) {
  constexpr std::size_t most_kernels_for_a_rule = 10;
  struct KernelRule {
    decltype(&judge_grid_size) judge;
    std::set<journal::TextId> reported;
  };
  KernelRule rules[] = {{judge_local_memory}, {judge_grid_size}};

  Findings findings;
  for (const auto& work : scope.work) {
    if (work.kind != journal::WorkKind::kernel) continue;
    for (auto& [judge, reported] : rules) {
      if (reported.size() == most_kernels_for_a_rule || reported.contains(work.name)) continue;
      if (auto finding = judge(work, scope, names)) {
        findings.push_back(std::move(*finding));
        reported.insert(work.name);
      }
    }
  }
  return findings;
}

const RegisterCheck kernel_resources_check({.order = 110,
                                            .rules = {"local-memory", "small-grid"},
                                            .find = find_poor_resource_use});

}  // namespace
}  // namespace gpuharness::analysis
