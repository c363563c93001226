#pragma once

#include "harness/intercept/calls.hpp"
#include "harness/shake/memory_place.hpp"

namespace gpuharness::shake {

/// When the call for a copy or a memset returns.
enum class Timing {
  returns_early,
  blocks_host,
  may_block,  ///< It depends on whether the program names managed memory as that of the host.
  /// It waits for its stream, and returns once the data is staged, perhaps before it has arrived.
  waits_then_stages,
};

/// This follows "API synchronization behavior" in the CUDA manual.
inline Timing timing_of(const intercept::TransferCall& call, Place to, Place from) {
  constexpr std::size_t largest_staged_copy = 1 << 20;  // Larger ones were seen to block.
  if (to == Place::pageable) return Timing::blocks_host;
  if (from == Place::pageable && call.bytes > largest_staged_copy) return Timing::blocks_host;
  // The host makes a copy between two of its own buffers itself.
  if (to != Place::device && from == Place::pageable) return Timing::blocks_host;
  if (to == Place::pinned && from == Place::pinned) return Timing::blocks_host;
  if (!call.is_blocking && (to == Place::managed || from == Place::managed))
    return Timing::may_block;
  if (!call.is_blocking) return Timing::returns_early;
  if (to != Place::device) return Timing::blocks_host;
  if (from != Place::pageable)
    return from == Place::device ? Timing::returns_early : Timing::blocks_host;
  const bool is_linear = !call.is_pitched && call.to != 0;
  return is_linear ? Timing::waits_then_stages : Timing::blocks_host;
}

}  // namespace gpuharness::shake
