#pragma once

#include <vector>

#include "harness/intercept/pool_listener.hpp"
#include "harness/shake/bounds/extent.hpp"
#include "harness/shake/shaker.hpp"

/// Shaking disturbs what correct code cannot depend on, so that code which does depend on it fails.
/// Each kind has a folder here.
namespace gpuharness::shake {

struct Shaking {
  intercept::PoolListener* pools = nullptr;    ///< It is null if annotations are of no use.
  std::vector<CheckedMemory*> checked_memory;  ///< The innermost allocator comes first.
  std::string problem;  ///< If it is not empty, it says why warps cannot be shaken.
};

/// Adds the interceptors that GPUHARNESS_SHAKE and GPUHARNESS_POOLS ask for to the chain. Call it
/// before CUDA starts.
Shaking add_interceptors(intercept::ProcessState& process, const settings::Settings& settings,
                         SessionHooks session = {}, protocol::pass::Reshake request = {});

}  // namespace gpuharness::shake
