#pragma once

#include <cstdint>

#include "warp_plan.h"

/// The memory in which the device patch (conflict_patch.cuh) finds the conflicts of one launch. It
/// starts as zeros.
namespace gpuharness::instrument {

// NOLINTBEGIN(google-runtime-int,modernize-avoid-c-arrays): CUDA's atomic functions take this type.

/// One access, packed so that it can be exchanged atomically. It is never 0. From the lowest bit:
/// 1 is set, 1 for a write, 1 for an atomic operation, 10 for the barriers that the warp has
/// passed, 29 for the thread, and 22 for the instruction.
using AccessMark = unsigned long long;

constexpr std::uint64_t markable_threads = 1 << 29;

/// `thread` counts through the grid as if each block had whole warps.
GPUHARNESS_EITHER_SIDE AccessMark mark_of(std::uint64_t pc, std::uint64_t thread,
                                          std::uint32_t barriers, bool writes, bool is_atomic) {
  return 1U | (writes ? 2U : 0U) | (is_atomic ? 4U : 0U) | (barriers % 1024) << 3 |
         (thread % markable_threads) << 13 | (pc / 16) << 42;
}
GPUHARNESS_EITHER_SIDE bool is_write(AccessMark mark) { return (mark & 2) != 0; }
GPUHARNESS_EITHER_SIDE bool is_atomic(AccessMark mark) { return (mark & 4) != 0; }
GPUHARNESS_EITHER_SIDE std::uint64_t barriers_of(AccessMark mark) { return (mark >> 3) % 1024; }
GPUHARNESS_EITHER_SIDE std::uint64_t thread_of(AccessMark mark) {
  return (mark >> 13) % markable_threads;
}

/// A mark holds only the low bits of its instruction's address. This gives the nearest address to
/// `neighbour` that has those bits.
GPUHARNESS_EITHER_SIDE std::uint64_t pc_of(AccessMark mark, std::uint64_t neighbour) {
  constexpr std::uint64_t range = std::uint64_t{1} << 26;
  const std::uint64_t lowest = neighbour - range / 2;
  return lowest + ((mark >> 42) * 16 - lowest) % range;
}

/// Whether nothing that the hooks can see orders two accesses to one word. Lanes of one warp are
/// not compared.
GPUHARNESS_EITHER_SIDE bool is_conflict(AccessMark earlier, AccessMark later,
                                        std::uint32_t threads_in_block) {
  if (earlier == 0 || (is_atomic(earlier) && is_atomic(later))) return false;
  if (thread_of(earlier) / 32 == thread_of(later) / 32) return false;
  const bool in_one_block =
      thread_of(earlier) / threads_in_block == thread_of(later) / threads_in_block;
  return !in_one_block || barriers_of(earlier) == barriers_of(later);
}

/// The latest accesses to one aligned word of four bytes.
struct WatchedWord {
  unsigned long long key;
  AccessMark write;
  AccessMark read;
  /// The bytes of the word that the latest write and read touched, one bit for each.
  std::uint32_t written_bytes;
  std::uint32_t read_bytes;
};

/// All conflicts between two instructions in one order, with the first as their example.
struct LoggedConflict {
  unsigned long long key;
  AccessMark earlier;
  AccessMark later;
  std::uint64_t later_pc;
  std::uint32_t is_shared;
  std::uint32_t count;
};

struct ConflictLog {
  static constexpr unsigned most_conflicts = 256;
  static constexpr unsigned most_words = 1 << 22;
  LoggedConflict conflicts[most_conflicts];
  WatchedWord words[most_words];  ///< Both are hash tables. What does not fit is left out.
};

// NOLINTEND(google-runtime-int,modernize-avoid-c-arrays)

}  // namespace gpuharness::instrument
