#include "harness/shake/disturbances.hpp"

#include <algorithm>

#include "harness/intercept/kernel_info.hpp"

namespace gpuharness::shake {

void Disturbances::begin_case(bool is_replay_target) {
  for (auto& count : counts_) count = 0;
  in_target_ = is_replay_target;
}

std::uint64_t Disturbances::next_number(settings::Shake kind) {
  return in_target_ ? ++counts_.at(static_cast<std::size_t>(kind)) : 0;
}

bool Disturbances::allows(settings::Shake kind, std::uint64_t number) const {
  return !is_restricted(kind) ||
         std::binary_search(request_.only.begin(), request_.only.end(), number);
}

void Disturbances::record(settings::Shake kind, journal::Disturbance disturbance,
                          const intercept::LaunchCall* launch) {
  if (!is_studied(kind)) return;
  if (launch != nullptr) {
    disturbance.launch = launch->number;
    disturbance.name = journal_.intern(intercept::kernel_symbol(*launch));
  }
  disturbance.stack = journal_.intern(stacks_.take());
  journal_.append(disturbance);
}

bool Disturbances::admit(settings::Shake kind, journal::Operation operation, std::uint64_t bytes,
                         const intercept::LaunchCall* launch) {
  const std::uint64_t number = next_number(kind);
  if (!allows(kind, number)) return false;
  record(kind, {.number = number, .bytes = bytes, .operation = operation, .is_applied = 1}, launch);
  return true;
}

}  // namespace gpuharness::shake
