#include "common/journal/reader.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>
#include <string>

namespace gpuharness::journal {
namespace {

std::size_t read_at(const os::Fd& file, void* into, std::size_t size, std::uint64_t offset) {
  const ssize_t count = pread(file.get(), into, size, static_cast<off_t>(offset));
  return count < 0 ? 0 : count;
}

/// Returns the bytes left over after the last whole record.
std::size_t visit_records(std::string_view rest, std::uint32_t thread, const auto& visit) {
  format::RecordHeader header{};
  while (rest.size() >= sizeof header) {
    std::memcpy(&header, rest.data(), sizeof header);
    const std::size_t total = sizeof header + format::padded(header.size);
    if (header.size == 0 || total > rest.size()) break;
    visit(RawRecord{header.tag, header.scope, thread, rest.substr(sizeof header, header.size)});
    rest.remove_prefix(total);
  }
  return rest.size();
}

}  // namespace

bool JournalReader::read_header() {
  if (read_at(file_, &header_, sizeof header_, 0) < sizeof header_) header_ = {};
  if (header_.magic == 0) return false;
  if (header_.magic != format::file_magic) throw std::runtime_error("not a gpuharness journal");
  if (header_.version > format::version) {
    throw std::runtime_error("journal format " + std::to_string(header_.version) +
                             " needs a newer gpuharness");
  }
  return true;
}

bool JournalReader::read(const Visitor& visit, std::uint64_t most_new_chunks) {
  struct stat status {};
  if (fstat(file_.get(), &status) != 0 || !read_header()) return false;
  const auto more = [&] {
    return next_chunk_ * format::chunk_bytes < static_cast<std::uint64_t>(status.st_size);
  };
  for (; most_new_chunks > 0 && more(); --most_new_chunks) open_.push_back({next_chunk_++});
  // A thread seals a chunk before it writes to its next. Looking at the last chunk first, and then
  // reading no further than was seen, therefore keeps each thread's order.
  std::for_each(open_.rbegin(), open_.rend(),
                [this](Cursor& cursor) { read_chunk_header(cursor); });
  std::size_t kept = 0;
  for (auto& cursor : open_) {
    if (advance(cursor, visit)) open_[kept++] = cursor;
  }
  open_.resize(kept);
  return more();
}

void JournalReader::read_chunk_header(Cursor& cursor) const {
  const std::uint64_t base = cursor.chunk * format::chunk_bytes;
  auto& header = cursor.header;
  if (read_at(file_, &header, sizeof header, base) < sizeof header) header = {};
  // The writer may change the header during a read, so `used` is final only in a read after the
  // seal.
  if (header.sealed != 0) read_at(file_, &header, sizeof header, base);
}

void JournalReader::free_chunk(std::uint64_t chunk) {
  const std::uint64_t freed = freed_ + 1;
  if (has_holes() ||
      pwrite(file_.get(), &freed, sizeof freed, offsetof(format::FileHeader, freed)) < 0)
    return;
  freed_ = freed;
  fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
            static_cast<off_t>(chunk * format::chunk_bytes), format::chunk_bytes);
}

bool JournalReader::advance(Cursor& cursor, const Visitor& visit) {
  const std::uint64_t base = cursor.chunk * format::chunk_bytes;
  const auto& header = cursor.header;
  if (header.magic == 0) return true;  // No thread has begun this chunk yet.
  const auto visit_one = [&](const RawRecord& record) {
    record_needed_ = true;
    visit(record);
    cursor.needed = cursor.needed || record_needed_;
  };

  bool whole = header.magic == format::chunk_magic && header.used >= cursor.offset &&
               header.used <= format::chunk_bytes;
  if (whole && header.used > cursor.offset) {
    const std::size_t wanted = header.used - cursor.offset;
    const std::size_t got = read_at(file_, buffer_.data(), wanted, base + cursor.offset);
    whole = visit_records({buffer_.data(), got}, header.thread, visit_one) == 0 && got == wanted;
    cursor.offset = header.used;
  }
  if (!whole) ++torn_;
  if (whole && header.sealed != 0 && !cursor.needed) free_chunk(cursor.chunk);
  return whole && header.sealed == 0;
}

std::vector<OnThread<Call>> JournalReader::calls_in_progress() const {
  std::vector<OnThread<Call>> calls;
  for (const auto& cursor : open_) {
    if (cursor.header.current.name == 0) continue;
    calls.push_back({cursor.header.current, cursor.header.thread});
  }
  return calls;
}

}  // namespace gpuharness::journal
