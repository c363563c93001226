#pragma once

#include <cstdint>
#include <string>

#include "common/journal/scope.hpp"
#include "common/os/stack.hpp"
#include "common/os/text.hpp"

namespace gpuharness::analysis {

constexpr const char* hang_error = "hang";

/// What is known of a device fault or a hang. Empty and zero mean unknown.
struct Fault {
  std::string error;
  std::string kernel;  ///< Only once it is certain.
  os::Strings candidates;
  std::uint64_t launch = 0;
  std::uint32_t stream = 0;
  std::string file;
  std::uint32_t line = 0;
  std::string detail;  ///< Such as "Invalid __global__ write of size 4 bytes".
  std::string thread;
  std::string block;
  std::string address;
  std::string nearest_allocation;
  std::string host_call;
  os::Strings host_stack;
  bool gpu_idle = false;
  std::string replay;  ///< What came of the replays, or why there were none.

  bool is_hang() const { return error == hang_error; }
};

/// After a fault CUPTI gives no times, not even for kernels that had finished, so a trace yields
/// only candidates: the kernels since the device was last known to be well, newest first.
Fault blame_fault(const journal::Scope& scope, const journal::Names& names);

/// For a scope that was flushed at its deadline. `timed` is whether it has device records.
/// `stack` is that of the case's thread, and `program` the object in which the case is.
Fault blame_hang(const journal::Scope& scope, const journal::Names& names, bool timed,
                 const os::Stack& stack, const std::string& program);

}  // namespace gpuharness::analysis
