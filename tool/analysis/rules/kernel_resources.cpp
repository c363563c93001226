// The rules about how a single kernel uses the device: `local-memory` and `small-grid`.

#include <algorithm>
#include <map>

#include "common/os/text.hpp"
#include "tool/analysis/advice.hpp"

namespace gpuharness::analysis {
namespace {

/// The kernels of a case that have some flaw, which together get one finding.
class FlawedKernels {
 public:
  FlawedKernels(const journal::Scope& scope, const auto& has_flaw) : gpu_time_(scope) {
    for (const auto& work : scope.work) {
      if (work.kind != journal::WorkKind::kernel || !work.timed() || !has_flaw(work)) continue;
      busy_.add(work.start, work.end);
      summed_ns_ += duration_of(work);
      Kernel& kernel = by_name_.try_emplace(work.name, Kernel{&work}).first->second;
      kernel.total_ns += duration_of(work);
    }
  }

  /// The first run of the kernel with the most time. It is null if they are not worth advice.
  const journal::DeviceWork* costliest() const {
    if (by_name_.empty() || !gpu_time_.is_worth_advice(busy_.total())) return nullptr;
    const auto by_time = [](const auto& a, const auto& b) {
      return a.second.total_ns < b.second.total_ns;
    };
    return std::max_element(by_name_.begin(), by_name_.end(), by_time)->second.first_run;
  }

  /// Whether they mostly ran side by side.
  bool overlap() const { return summed_ns_ > busy_.total() / 2 * 3; }

  /// Continues a sentence about the costliest kernel with the others, and with the time of all.
  std::string others_and_time() const {
    const std::size_t others = by_name_.size() - 1;
    const std::string also =
        others == 0
            ? ""
            : ", and " + os::counted(others, "other kernel is", "other kernels are") + " alike";
    return also + gpu_time_.comparison(busy_.total());
  }

 private:
  struct Kernel {
    const journal::DeviceWork* first_run;
    std::uint64_t total_ns = 0;
  };

  GpuTime gpu_time_;
  journal::BusyTime busy_;
  std::uint64_t summed_ns_ = 0;
  std::map<journal::TextId, Kernel> by_name_;
};

Findings find_local_memory(const journal::Scope& scope, const journal::Names& names) {
  // A call of printf, assert or sinf gives a kernel a stack frame of a few dozen bytes.
  constexpr std::uint32_t most_accepted_bytes = 64;
  const FlawedKernels kernels(scope, [](const journal::DeviceWork& kernel) {
    return kernel.local_bytes > most_accepted_bytes;
  });
  const journal::DeviceWork* kernel = kernels.costliest();
  if (kernel == nullptr) return {};
  Finding finding = finding_at(*kernel, scope, names, "local-memory",
                               "each thread uses " + std::to_string(kernel->local_bytes) +
                                   " bytes of local memory" + kernels.others_and_time() +
                                   "; look for spills with nvcc -Xptxas -v, and for arrays with a "
                                   "variable index");
  finding.bytes = kernel->local_bytes;
  return {finding};
}

std::uint64_t blocks_of(const journal::DeviceWork& kernel) {
  return std::uint64_t{kernel.grid[0]} * kernel.grid[1] * kernel.grid[2];
}

Findings find_small_grid(const journal::Scope& scope, const journal::Names& names) {
  constexpr std::uint64_t long_kernel_ns = 1'000'000;
  const auto multiprocessors = [&](const journal::DeviceWork& kernel) {
    const auto device = names.devices.find(kernel.device);
    return device != names.devices.end() ? device->second.multiprocessors : 0;
  };
  const FlawedKernels kernels(scope, [&](const journal::DeviceWork& kernel) {
    return duration_of(kernel) >= long_kernel_ns && blocks_of(kernel) < multiprocessors(kernel) / 2;
  });
  const journal::DeviceWork* kernel = kernels.costliest();
  // Small grids that run side by side may fill the device together.
  if (kernel == nullptr || kernels.overlap()) return {};
  return {finding_at(*kernel, scope, names, "small-grid",
                     "a kernel of over 1 ms has " +
                         os::counted(blocks_of(*kernel), "block", "blocks") + " for " +
                         std::to_string(multiprocessors(*kernel)) + " multiprocessors" +
                         kernels.others_and_time() + "; spread its work over more blocks")};
}

const RegisterCheck local_memory_check({.order = 110,
                                        .rules = {"local-memory"},
                                        .find = find_local_memory});
const RegisterCheck small_grid_check({.order = 120,
                                      .rules = {"small-grid"},
                                      .find = find_small_grid});

}  // namespace
}  // namespace gpuharness::analysis
