#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/journal/records.hpp"
#include "tool/analysis/findings.hpp"

namespace gpuharness::debugger {

struct ThreadCoordinates {
  journal::Dim3 block{};
  journal::Dim3 thread{};

  /// Gives "block (4,0,0) thread (7,0,0)", which is also how cuda-gdb's commands name a thread.
  std::string text() const;
};

/// Where inside a launch the debugger is to stop. With no member set, that is the entry of the
/// launch's first kernel.
struct Destination {
  std::string graph_kernel;  ///< In a graph launch, the demangled name of the kernel.
  std::string file;          ///< The source line of a store. The members below need one.
  std::uint32_t line = 0;
  std::optional<std::uint64_t> code_offset;
  std::optional<ThreadCoordinates> thread;
  /// Says what an earlier replay has missed, if this destination takes the place of another.
  std::string remark;

  bool is_first_entry() const { return graph_kernel.empty() && line == 0; }

  /// The next best destination, for a new replay after this one was never reached.
  Destination fallback() const;
};

/// The place of a finding. A stored result may hold anything, so a part that is malformed is left
/// out.
Destination destination_of(const analysis::Finding& finding, bool is_graph_launch);

}  // namespace gpuharness::debugger
