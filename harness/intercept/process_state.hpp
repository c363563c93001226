#pragma once

#include "common/journal/writer.hpp"
#include "harness/intercept/bounded_calls.hpp"
#include "harness/intercept/chain.hpp"
#include "harness/intercept/contexts.hpp"
#include "harness/intercept/faults.hpp"
#include "harness/intercept/graph_copies.hpp"
#include "harness/intercept/graph_memory.hpp"
#include "harness/intercept/moved_memory.hpp"
#include "harness/intercept/physical_memory.hpp"

namespace gpuharness::intercept {

/// What capture, shaking and the debug hooks share within one test process. listeners::Session owns
/// the one that a program uses. Making one touches neither the CUDA driver nor any global state.
struct ProcessState {
  journal::Writer journal;
  LaunchNumbering launches;
  StreamCaptures stream_captures;
  Faults faults{journal};
  Contexts contexts{journal, stream_captures};
  BoundedCalls bounded_calls;
  Chain chain{stream_captures, launches};

  // The redirected entry points keep these four up to date.
  KernelHandles kernel_handles;
  PhysicalMemory physical_memory;
  GraphMemory graph_memory;
  GraphCopies graph_copies;  ///< It stays empty unless an interceptor asks for copy_calls.

  MovedMemory* moved_memory = nullptr;  ///< It is in the chain, if it is not null.

  /// Gives nothing if the context is still busy after `limit`. No capture may be active.
  std::optional<CUresult> wait_for_context(CUcontext context, os::Seconds limit);

  /// Records any fault of the context's work. Call it before the context is destroyed or reset,
  /// which would hide the fault from its own case and leave it to the next.
  void check_before_end_of(CUcontext context);

  /// Says on the console and in the results why something is no longer recorded or measured.
  void report_unavailable(const std::string& text);
};

}  // namespace gpuharness::intercept
