#pragma once

#include <cstdint>
#include <string>

namespace gpuharness::values {

/// The bytes with which an experiment marks data. Each depends on its place, so a value that an
/// assertion prints shows where it was read. In every number format they make a finite number that
/// is far from zero, so the assertion still fails.
struct Noise {
  std::uint64_t seed = 0;
  bool is_negative = false;

  void fields(auto& visit) { visit(seed, is_negative); }

  /// `step` and `allocation` together name a buffer.
  std::string bytes(std::uint64_t step, std::uint64_t allocation, std::uint64_t offset,
                    std::uint64_t length) const {
    constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;
    const std::uint64_t buffer = ((seed * golden + step) * golden + allocation) * golden;
    const unsigned lowest = is_negative ? 0xc1 : 0x41;
    std::string noise(length, '\0');
    for (std::uint64_t i = 0; i < length; ++i) {
      std::uint64_t hash = (buffer + offset + i) * golden;
      hash = (hash ^ (hash >> 29)) * golden;
      noise[i] = static_cast<char>(lowest + (hash >> 32) % 31);
    }
    return noise;
  }
};

}  // namespace gpuharness::values
