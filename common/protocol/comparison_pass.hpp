#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/values/number_format.hpp"

namespace gpuharness::protocol {
namespace pass {

/// Steps through the case, and appends a LaunchOutput for each launch to the file `log`. Recording
/// ends at the case's first failure, or at one of the three limits. The case runs on in any event.
struct CompareBuilds {
  static constexpr const char* name = "compare-builds";
  std::string log;
  std::uint64_t first_launch = 1;
  std::uint64_t most_launches = 0;
  std::uint64_t most_bytes = 0;
  double most_seconds = 0;
  void fields(auto& visit) { visit(log, first_launch, most_launches, most_bytes, most_seconds); }
};

}  // namespace pass

/// Bytes of an allocation. Addresses differ from run to run, so a pointer among them has been
/// replaced by `pointer_mark` plus its offset in the allocation that it points into.
struct MemoryPatch {
  static constexpr std::uint64_t pointer_mark = 0xADD2ULL << 48;
  std::uint64_t offset = 0;
  std::string bytes;
  void fields(auto& visit) { visit(offset, bytes); }
};

/// Floating-point numbers that follow each other in a struct.
struct FloatMembers {
  std::uint64_t offset = 0;
  std::uint64_t count = 0;
  values::Format format = values::Format::float32;
  void fields(auto& visit) { visit(offset, count, format); }
};

struct ElementType {
  std::string name;  ///< It is empty if the type is not known.
  /// The size of a struct or array all of whose members are known. It is 0 for any other type.
  std::uint64_t struct_bytes = 0;
  std::vector<FloatMembers> floats;
  void fields(auto& visit) { visit(name, struct_bytes, floats); }
};

/// A place in an allocation that a launch was given a pointer to.
struct BufferStart {
  std::uint64_t offset = 0;
  std::uint64_t argument = 0;  ///< It is counted from 1, and is 0 if no argument points there.
  ElementType type;
  std::string path;  ///< The pointer's name in the kernel, as far as it is known.
  void fields(auto& visit) { visit(offset, argument, type, path); }
};

/// What changed in the watched range of one allocation. Patches are in the order of their offsets.
struct AllocationChanges {
  std::uint64_t ordinal = 0;  ///< As intercept::AllocationTracker counts.
  std::uint64_t start = 0;
  std::uint64_t bytes = 0;
  std::vector<BufferStart> buffers;  ///< There is at least one. The first argument's comes first.
  /// The changes since the log last named this range, or from all zeros if it is a new range.
  std::vector<MemoryPatch> before_launch;
  std::vector<MemoryPatch> by_launch;
  void fields(auto& visit) { visit(ordinal, start, bytes, buffers, before_launch, by_launch); }
};

/// One record of the log. In the file it follows its own packed size, as a std::uint64_t.
struct LaunchOutput {
  enum class Kind : std::uint8_t {
    launch,
    limit_reached,  ///< This and `case_failed` end the log.
    case_failed,
  };
  Kind kind = Kind::launch;
  std::uint64_t launch = 0;
  bool cut_short = false;                ///< Some memory that the launch can reach was not read.
  std::vector<std::string> arguments;    ///< Their bytes. A struct's are left empty.
  std::vector<std::uint64_t> forgotten;  ///< Allocations whose earlier content is needed no more.
  std::vector<AllocationChanges> allocations;
  void fields(auto& visit) { visit(kind, launch, cut_short, arguments, forgotten, allocations); }
};

}  // namespace gpuharness::protocol
