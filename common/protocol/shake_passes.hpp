#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/journal/records.hpp"
#include "common/os/stack.hpp"
#include "common/settings/shake_kinds.hpp"

/// The replays that explain a shaken failure, and what they report.
namespace gpuharness::protocol {

namespace pass {

/// Shakes the case in only some of the original ways. It records a journal::Disturbance for all
/// that the kind `studied` does.
struct Reshake {
  static constexpr const char* name = "reshake";
  std::string kinds;  ///< The value of GPUHARNESS_SHAKE.
  settings::Shake studied = settings::Shake::bounds;
  /// If this is set, the studied kind applies exactly the disturbances with the numbers in `only`,
  /// which are sorted.
  bool is_restricted = false;
  std::vector<std::uint64_t> only;
  /// If this is not 0, a stream that is held back catches up at that moment. Moment 2N is just
  /// before operation N, and moment 2N + 1 is just after it.
  std::uint64_t catch_up_at = 0;
  /// If this is not 0, the Conflicts of that launch are written to `report_file`.
  std::uint64_t watched_launch = 0;
  std::string report_file;

  void fields(auto& visit) {
    visit(kinds, studied, is_restricted, only, catch_up_at, watched_launch, report_file);
  }
};

/// Steps through the case under `bounds`, and checks each access of its kernels against the
/// allocations. At the first launch with a bad one it records a journal::BadAccess, writes an
/// AccessReport to `report_file`, and ends the process.
struct LocateAccess {
  static constexpr const char* name = "locate-access";
  std::uint64_t launch = 0;  ///< If it is not 0, no other launch is checked.
  bool only_writes = false;
  std::string report_file;

  void fields(auto& visit) { visit(launch, only_writes, report_file); }
};

}  // namespace pass

/// One thread's access to memory.
struct DeviceAccess {
  enum class Kind : std::uint32_t { read, write, atomic };
  Kind kind = Kind::read;
  os::Stack frames;  ///< As debuginfo::device_frames() gives them.
  std::string block;
  std::string thread;

  void fields(auto& visit) { visit(kind, frames, block, thread); }
};

struct AccessReport {
  std::string problem;  ///< If it is not empty, it says why the kernels could not be checked.
  std::uint64_t launch = 0;
  std::string kernel;       ///< The mangled name.
  std::uint64_t count = 0;  ///< How many bad accesses the launch made before it was stopped.
  DeviceAccess access;      ///< The one that is nearest to its allocation.

  void fields(auto& visit) { visit(problem, launch, kernel, count, access); }
};

/// Two instructions with which two warps used the same word in turn, with no barrier between. At
/// least one of them wrote it. The threads are those of one such occasion.
struct Conflict {
  std::uint64_t id = 0;  ///< It is the same for these two instructions in every replay.
  DeviceAccess earlier;
  DeviceAccess later;
  bool in_shared_memory = false;
  std::uint64_t count = 0;

  void fields(auto& visit) { visit(id, earlier, later, in_shared_memory, count); }
};

using Conflicts = std::vector<Conflict>;

}  // namespace gpuharness::protocol
