#pragma once

#include <array>
#include <cstdint>

namespace gpuharness::journal {

/// What instructions did, added up for one of them, for a source line or for a kernel. It is part
/// of a journal record, so a member may be added only at its end.
struct Counts {
  /// How often threads ran the line, which is judged by its most frequent instruction.
  std::uint64_t hits;
  /// The warp instructions of the line and of all that it has inlined.
  std::uint64_t with_inlined;

  // The others are those of the line itself, and of the toolkit's code that it has inlined.
  std::uint64_t instructions;  ///< An instruction counts once for each warp.
  std::uint64_t threads;       ///< The active threads of those warps.
  std::uint64_t sectors;       ///< The pieces of 32 bytes of global memory that were asked for.
  std::uint64_t ideal_sectors;
  std::uint64_t wavefronts;  ///< The passes through the banks of shared memory.
  std::uint64_t ideal_wavefronts;
  std::uint64_t local_sectors;
  std::uint64_t divergent_branches;
  std::uint64_t waits;  ///< Warp instructions for which debuginfo::may_spin holds.

  Counts& operator+=(const Counts& other);
};

struct CountField {
  const char* name;  ///< The key in files, which must never change.
  std::uint64_t Counts::*member;
};

constexpr std::array count_fields = std::to_array<CountField>({
    {"hits", &Counts::hits},
    {"with_inlined", &Counts::with_inlined},
    {"instructions", &Counts::instructions},
    {"threads", &Counts::threads},
    {"sectors", &Counts::sectors},
    {"ideal_sectors", &Counts::ideal_sectors},
    {"wavefronts", &Counts::wavefronts},
    {"ideal_wavefronts", &Counts::ideal_wavefronts},
    {"local_sectors", &Counts::local_sectors},
    {"divergent_branches", &Counts::divergent_branches},
    {"waits", &Counts::waits},
});

inline Counts& Counts::operator+=(const Counts& other) {
  for (const auto& [name, member] : count_fields) this->*member += other.*member;
  return *this;
}

}  // namespace gpuharness::journal
