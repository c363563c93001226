#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// Reads the section .nv_fatbin, in which nvcc puts a program's device code. It holds one fatbin
/// for each source file, and each fatbin holds that file's code for one or more architectures.
namespace gpuharness::inventory {

struct FatbinImage {
  enum class Compression { none, lz4, zstd };

  bool is_ptx = false;        ///< Otherwise it is a cubin.
  unsigned architecture = 0;  ///< Such as 90.
  Compression compression = Compression::none;
  std::string_view stored;
  std::uint64_t unpacked_bytes = 0;

  /// Throws std::runtime_error if it is damaged, or if the library that unpacks it is missing.
  std::string unpack() const;
};

using Fatbin = std::vector<FatbinImage>;

/// The views point into `section`. Throws std::runtime_error if that is damaged.
std::vector<Fatbin> read_fatbins(std::string_view section);

/// The cubin that a GPU of `architecture` would load, or else the newest cubin, or else the PTX.
/// It is null if the fatbin has none of those.
const FatbinImage* image_for(const Fatbin& fatbin, unsigned architecture);

}  // namespace gpuharness::inventory
