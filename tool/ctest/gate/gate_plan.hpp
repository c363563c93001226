#pragma once

#include <map>
#include <string>

#include "tool/ctest/gate/gate.hpp"
#include "tool/ctest/gate/test_timeout.hpp"

namespace gpuharness::ctest {

/// Adds to the plan of a run that shares GPUs what cmake/detail/ctest/sharing.cmake needs. The run
/// has no gates if `commands_may_change` is false, as under a memory checker, which would check the
/// gate in place of the test.
inline void plan_gates(bool commands_may_change, std::map<std::string, std::string>& plan) {
  plan["_gpuharness_shares_gpus"] = "TRUE";
  if (!commands_may_change) return;
  plan["_gpuharness_gate_variable"] = gate_variable_prefix;
  plan["_gpuharness_takeover_line"] = timeout_takeover_line;
}

}  // namespace gpuharness::ctest
