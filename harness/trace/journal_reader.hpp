#pragma once

#include <cstring>
#include <functional>
#include <string_view>
#include <vector>

#include "harness/os/file.hpp"
#include "harness/trace/journal_format.hpp"

namespace gpuharness::trace {

/// A record and the thread that wrote it.
template <class Record>
struct OnThread : Record {
  std::uint32_t thread = 0;
};

struct RawRecord {
  Tag tag;
  ScopeId scope;
  std::uint32_t thread;
  std::string_view bytes;

  /// Members that the writer did not know are zero.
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

/// Follows a journal that may still be growing, or was cut off anywhere.
class JournalReader {
 public:
  using Visitor = std::function<void(const RawRecord&)>;

  explicit JournalReader(os::Fd file) : file_(std::move(file)) {}

  /// Visits the whole records that are new, in order for each thread.
  /// Throws std::runtime_error for a foreign file or a newer format.
  void read(const Visitor& visit);

  /// The calls that threads were inside at the last read().
  std::vector<OnThread<Call>> calls_in_progress() const;

  const format::FileHeader& header() const { return header_; }

  /// Chunks that ended in something other than a whole record.
  std::uint64_t torn_chunks() const { return torn_; }

 private:
  struct Cursor {
    std::uint64_t chunk = 0;
    std::uint32_t offset = sizeof(format::ChunkHeader);
    format::ChunkHeader header{};
  };

  bool read_header();
  /// Returns whether the chunk may still grow.
  bool advance(Cursor& cursor, const Visitor& visit);

  os::Fd file_;
  format::FileHeader header_{};
  std::uint64_t next_chunk_ = 1;
  std::uint64_t torn_ = 0;
  std::vector<Cursor> open_;
  std::vector<char> buffer_ = std::vector<char>(format::chunk_bytes);
};

}  // namespace gpuharness::trace
