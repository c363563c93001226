// Finds the accesses with which two warps use the same bytes in turn, for a replay that explains a
// race.
#pragma once

#include "conflict_log.h"

namespace gpuharness::instrument {

struct CurrentAccess {
  AccessMark mark;
  std::uint64_t pc;
  std::uint32_t threads_in_block;
  bool is_shared;
};

/// Gives the entry with this key, which must not be 0, or null if the table has no room for it.
template <class Entry>
__device__ __forceinline__ Entry* entry_for(Entry* table, unsigned size, AccessMark key) {
  constexpr unsigned most_probes = 16;
  const std::uint64_t hash = key * 0x9e3779b97f4a7c15 >> 32;
  for (unsigned probe = 0; probe < most_probes; ++probe) {
    Entry& entry = table[(hash + probe) % size];
    const AccessMark found = atomicCAS(&entry.key, AccessMark{0}, key);
    if (found == 0 || found == key) return &entry;
  }
  return nullptr;
}

__device__ __forceinline__ void log_if_conflict(ConflictLog& log, AccessMark earlier,
                                                const CurrentAccess& now) {
  if (!is_conflict(earlier, now.mark, now.threads_in_block)) return;
  const AccessMark instructions = (earlier >> 42) << 23 | (now.mark >> 42) << 1 | 1U;
  LoggedConflict* conflict = entry_for(log.conflicts, ConflictLog::most_conflicts, instructions);
  if (conflict == nullptr || atomicAdd(&conflict->count, 1U) != 0) return;
  conflict->earlier = earlier;
  conflict->later = now.mark;
  conflict->later_pc = now.pc;
  conflict->is_shared = now.is_shared ? 1 : 0;
}

__device__ __forceinline__ void log_word(ConflictLog& log, const CurrentAccess& now,
                                         volatile WatchedWord& word, std::uint32_t touched) {
  if ((word.written_bytes & touched) != 0) log_if_conflict(log, word.write, now);
  if (is_write(now.mark)) {
    if ((word.read_bytes & touched) != 0) log_if_conflict(log, word.read, now);
    word.write = now.mark;
    word.written_bytes = touched;
  } else {
    word.read = now.mark;
    word.read_bytes = touched;
  }
}

__device__ __forceinline__ void log_access(ConflictLog& log, const CurrentAccess& now,
                                           std::uint64_t address, std::uint32_t bytes,
                                           std::uint64_t block) {
  // Each block has shared memory of its own, at the same addresses.
  if (now.is_shared) address = std::uint64_t{1} << 63 | block << 24 | address % (1 << 24);
  const std::uint32_t touched = bytes < 4 ? ((1U << bytes) - 1) << address % 4 : 15;
  for (std::uint64_t word = address / 4; word * 4 < address + bytes; ++word) {
    if (WatchedWord* entry = entry_for(log.words, ConflictLog::most_words, word))
      log_word(log, now, *entry, touched);
  }
}

}  // namespace gpuharness::instrument
