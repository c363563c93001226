#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace gpuharness::debuginfo {

/// Reads little-endian values in turn from bytes that may be damaged. A read past the end gives
/// zero or an empty text, and leaves the reader failed and at its end. A loop on at_end() therefore
/// always ends, and the caller need check ok() only once.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes, std::uint64_t offset = 0) : bytes_(bytes) {
    skip(offset);
  }

  bool ok() const { return ok_; }
  bool at_end() const { return offset_ == bytes_.size(); }
  std::uint64_t offset() const { return offset_; }
  std::uint64_t remaining() const { return bytes_.size() - offset_; }

  /// Marks the input as damaged, for a reason that the caller has found.
  void fail() {
    ok_ = false;
    offset_ = bytes_.size();
  }

  std::string_view bytes(std::uint64_t count) {
    if (count > remaining()) {
      fail();
      return {};
    }
    offset_ += count;
    return {bytes_.data() + offset_ - count, count};
  }

  void skip(std::uint64_t count) { bytes(count); }

  /// Reads an integer or a plain struct.
  template <class T>
  T read() {
    T value{};
    if (const auto raw = bytes(sizeof value); !raw.empty())
      std::memcpy(&value, raw.data(), sizeof value);
    return value;
  }

  /// Reads an unsigned integer of `width` bytes, of which it keeps the lowest eight.
  std::uint64_t unsigned_of(std::uint64_t width) {
    std::uint64_t value = 0;
    bytes(width).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  /// DWARF's variable-length integers.
  std::uint64_t uleb128() { return leb128(false); }
  std::int64_t sleb128() { return static_cast<std::int64_t>(leb128(true)); }

  /// Reads a text up to its zero byte, and passes that byte.
  std::string_view c_string() {
    const std::string_view text =
        bytes(std::min(bytes_.find('\0', offset_), bytes_.size()) - offset_);
    skip(1);
    return ok_ ? text : std::string_view();
  }

 private:
  std::uint64_t leb128(bool is_signed) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && !at_end(); shift += 7) {
      const auto byte = static_cast<std::uint8_t>(bytes_[offset_++]);
      value |= std::uint64_t{byte & 0x7fU} << shift;
      if ((byte & 0x80) != 0) continue;
      if (is_signed && (byte & 0x40) != 0 && shift + 7 < 64)
        value |= ~std::uint64_t{0} << (shift + 7);
      return value;
    }
    fail();
    return 0;
  }

  std::string_view bytes_;
  std::size_t offset_ = 0;
  bool ok_ = true;
};

/// The text that starts at `offset` in a string table. It is empty if the table does not hold one.
inline std::string_view string_at(std::string_view table, std::uint64_t offset) {
  return ByteReader(table, offset).c_string();
}

}  // namespace gpuharness::debuginfo
