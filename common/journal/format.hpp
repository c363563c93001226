#pragma once

#include <cstddef>
#include <cstdint>

#include "common/journal/records.hpp"

/// A journal is a row of equal chunks. Chunk 0 holds the file header; each other one belongs to
/// one thread, which fills it through a shared mapping. What a thread has written is therefore in
/// the page cache at once and survives any end of the process.
namespace gpuharness::journal::format {

constexpr std::uint64_t file_magic = 0x4c4e524a55504723;
constexpr std::uint32_t chunk_magic = 0x4b4e4843;
constexpr std::uint64_t version = 1;
constexpr std::size_t chunk_bytes = 64 << 10;
constexpr std::size_t longest_text = 32 << 10;

struct FileHeader {
  std::uint64_t magic;
  std::uint64_t version;
  std::uint64_t lost;   ///< Records for which the file could not grow.
  std::uint64_t error;  ///< The errno of that.
  std::uint64_t freed;  ///< Chunks that the supervisor has read and turned into holes.
};

struct ChunkHeader {
  std::uint32_t magic;
  std::uint32_t thread;
  std::uint32_t used;    ///< Bytes of whole records, with this header. Stored after them.
  std::uint32_t sealed;  ///< Stored after the last change of `used`.
  Call current;          ///< The call the thread is in; no name if none.
};

struct RecordHeader {
  Tag tag;
  std::uint16_t size;  ///< Of what follows, which is padded to 8 bytes. A text is its id and bytes.
  ScopeId scope;
};

constexpr std::size_t padded(std::size_t size) { return (size + 7) & ~std::size_t{7}; }

}  // namespace gpuharness::journal::format
