#include "tool/analysis/refused_launches.hpp"

#include <algorithm>
#include <set>

namespace gpuharness::analysis {
namespace {

const journal::Launch* launch_numbered(const journal::Scope& scope, std::uint64_t number) {
  const auto is_it = [&](const journal::Launch& launch) { return launch.number == number; };
  const auto early = std::find_if(scope.launches.begin(), scope.launches.end(), is_it);
  if (early != scope.launches.end()) return &*early;
  const auto late = std::find_if(scope.last_launches.begin(), scope.last_launches.end(), is_it);
  return late != scope.last_launches.end() ? &*late : nullptr;
}

std::string shape_of(const journal::Launch& launch) {
  return " with grid " + os::coordinates_text(launch.grid) + ", block " +
         os::coordinates_text(launch.block) + " and " + std::to_string(launch.shared_bytes) +
         " bytes of dynamic shared memory";
}

}  // namespace

std::vector<IgnoredRefusal> ignored_refusals(const journal::Scope& scope,
                                             const journal::Names& names) {
  std::vector<IgnoredRefusal> ignored;
  if (!scope.end || scope.end->status != journal::Status::passed || scope.fault) return ignored;
  std::set<journal::TextId> reported;
  for (const journal::RefusedLaunch& refusal : scope.first_refusals) {
    const journal::Launch* next = launch_numbered(scope, refusal.number + 1);
    const bool is_tried_again = next != nullptr && next->name == refusal.name;
    if (refusal.is_graph != 0 || is_tried_again || !reported.insert(refusal.name).second) continue;
    const journal::Launch* launch = launch_numbered(scope, refusal.number);
    ignored.push_back(
        {{.rule = "refused-launch",
          .message = "launch " + std::to_string(refusal.number) +
                     (launch != nullptr ? shape_of(*launch) : "") + " was refused (CUDA error " +
                     std::to_string(refusal.result) +
                     ") and never ran, yet the case passed; check the error after each launch",
          .kernel = names.kernel(refusal.name),
          .launch = refusal.number},
         launch != nullptr ? launch->stack : 0});
  }
  return ignored;
}

}  // namespace gpuharness::analysis
