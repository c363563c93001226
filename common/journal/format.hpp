#pragma once

#include <cstddef>
#include <cstdint>

#include "common/journal/records.hpp"

/// The layout of a journal, the file through which a test process passes its records to the tool.
/// It is a row of equal chunks. Chunk 0 holds the file header; each other one belongs to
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
  std::uint64_t lost;          ///< How many records were lost because the file could not grow.
  std::uint64_t error;         ///< The errno with which growing it failed.
  std::uint64_t freed;         ///< How many chunks the supervisor has read and turned into holes.
  std::uint64_t has_children;  ///< The supervisor sets this while it follows child processes.
};

struct ChunkHeader {
  std::uint32_t magic;
  std::uint32_t thread;
  /// The bytes taken by this header and by whole records. It is updated after a record is written.
  std::uint32_t used;
  std::uint32_t sealed;  ///< Set once the thread has left the chunk, so that `used` is final.
  Call current;  ///< The CUDA call that the thread is inside. Its name is 0 if there is none.
};

struct RecordHeader {
  Tag tag;
  /// The size of the record that follows, before it is padded to 8 bytes. A text's record is its id
  /// and then its characters.
  std::uint16_t size;
  ScopeId scope;
};

constexpr std::size_t padded(std::size_t size) { return (size + 7) & ~std::size_t{7}; }

}  // namespace gpuharness::journal::format
