#pragma once

#include <cstdint>
#include <string>

#include "common/journal/scope.hpp"
#include "common/os/stack.hpp"
#include "common/os/text.hpp"

/// Works out from the records alone what caused a device fault or a hang. Replays add the rest.
namespace gpuharness::analysis {

/// The value of Fault::error for a hang.
constexpr const char* hang_error = "hang";

/// What is known about a device fault or a hang. A member that is empty or zero is not known.
struct Fault {
  std::string error;  ///< The CUDA driver's name for the error, or `hang_error`.
  /// The child process in which it happened. `launch` and `stream` are then that process's.
  std::string process;
  std::string kernel;  ///< The kernel that faulted or hung. It is set only once that is certain.
  /// The suspects while `kernel` is empty. Beside a hung kernel, the other unfinished work.
  os::Strings candidates;
  std::uint64_t launch = 0;
  std::uint32_t stream = 0;
  std::string file;  ///< In device code, or in host code if `gpu_idle` is set.
  std::uint32_t line = 0;

  // A replay under compute-sanitizer or cuda-gdb gives these.
  std::string detail;  ///< For example "Invalid __global__ write of size 4 bytes".
  std::string thread;
  std::string block;
  std::string address;
  std::string nearest_allocation;
  /// The device functions that led to `file` and `line`, innermost first, each with its place.
  os::Strings device_callers;

  // Only a hang has these.
  std::string host_call;   ///< The call in which the host is stuck.
  os::Strings host_stack;  ///< The program's own frames that led to that call, innermost first.
  bool gpu_idle = false;   ///< The GPU has no unfinished work, so the hang is on the host.

  std::string replay;  ///< What came of the replays, or why there were none.

  bool is_hang() const { return error == hang_error; }
};

/// Blames the fault in `scope.fault`. After a fault CUPTI gives no times, not even for kernels that
/// had finished, so this yields only candidates: the kernels that were launched since the last
/// successful wait for the whole device, newest first.
Fault blame_fault(const journal::Scope& scope, const journal::Names& names);

/// What the host was doing at a hang deadline.
struct HungHost {
  os::Stack stack;                ///< The stack of the case's thread.
  bool waits_for_device = false;  ///< The harness was waiting for the work of a scope to finish.
};

/// Blames a hang, from the records that were flushed at the case's deadline. `program` is the path
/// of the executable that holds the case.
Fault blame_hang(const journal::Scope& scope, const journal::Names& names, bool has_device_records,
                 const HungHost& host, const std::string& program);

}  // namespace gpuharness::analysis
