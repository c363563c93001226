#pragma once

#include <cstring>
#include <functional>
#include <string_view>
#include <vector>

#include "common/journal/format.hpp"
#include "common/os/file.hpp"

namespace gpuharness::journal {

/// A record and the thread that wrote it.
template <class Record>
struct OnThread : Record {
  std::uint32_t thread = 0;
};

/// A record as it lies in the journal. `bytes` is valid only during the visit.
struct RawRecord {
  Tag tag;
  ScopeId scope;
  std::uint32_t thread;
  std::string_view bytes;

  /// Members that an older writer did not have are zero.
  template <class Record>
  Record as() const {
    Record record{};
    bytes.copy(reinterpret_cast<char*>(&record), sizeof record);
    return record;
  }

  template <class Record>
  OnThread<Record> on_thread() const {
    return {as<Record>(), thread};
  }
};

/// Reads a journal, which may still be growing or may have been cut off at any point.
class JournalReader {
 public:
  using Visitor = std::function<void(const RawRecord&)>;

  static constexpr std::uint64_t all_chunks = ~std::uint64_t{0};

  explicit JournalReader(os::Fd file) : file_(std::move(file)) {}

  /// Visits the whole records that are new, in order for each thread.
  /// Throws std::runtime_error for a foreign file or a newer format.
  /// Returns whether it stopped at `most_new_chunks`, with more to come.
  bool read(const Visitor& visit, std::uint64_t most_new_chunks = all_chunks);

  /// The visitor calls this if nobody will need the current record again. A chunk that holds only
  /// such records is given back to the file system, if the file is open for writing.
  void discard_record() { record_needed_ = false; }

  /// Whether an earlier reader has given chunks back, whose records are therefore missing.
  bool has_holes() const { return header_.freed > freed_; }

  /// The calls that threads were inside at the last read().
  std::vector<OnThread<Call>> calls_in_progress() const;

  const format::FileHeader& header() const { return header_; }

  /// How many chunks ended in something other than a whole record.
  std::uint64_t torn_chunks() const { return torn_; }

 private:
  struct Cursor {
    std::uint64_t chunk = 0;
    std::uint32_t offset = sizeof(format::ChunkHeader);
    format::ChunkHeader header{};
    bool needed = false;
  };

  bool read_header();
  void read_chunk_header(Cursor& cursor) const;
  void free_chunk(std::uint64_t chunk);
  /// Returns whether the chunk may still grow.
  bool advance(Cursor& cursor, const Visitor& visit);

  os::Fd file_;
  format::FileHeader header_{};
  std::uint64_t next_chunk_ = 1;
  std::uint64_t torn_ = 0;
  std::uint64_t freed_ = 0;
  bool record_needed_ = true;
  std::vector<Cursor> open_;
  std::vector<char> buffer_ = std::vector<char>(format::chunk_bytes);
};

}  // namespace gpuharness::journal
