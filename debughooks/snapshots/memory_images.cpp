#include "debughooks/snapshots/memory_images.hpp"

#include "common/debuginfo/byte_reader.hpp"

namespace gpuharness::debughooks {

bool HostImages::take_before(const std::vector<WatchedRange>& ranges) {
  ranges_ = ranges;
  return take(before_);
}

bool HostImages::take(os::Strings& images) const {
  images.clear();
  for (const auto& [address, bytes] : ranges_) {
    if (images.emplace_back(read_(address, bytes)).size() != bytes) return false;
  }
  return true;
}

std::optional<std::uint64_t> HostImages::digest_if_changed(std::size_t range,
                                                           const Blocks& blocks) {
  if (after_[range] == before_[range]) return std::nullopt;
  return address_independent_digest(after_[range], blocks);
}

std::optional<FoundSpan> HostImages::find_new(std::size_t range, const BitSearch& search) {
  return find_new_bits(before_[range], after_[range], search);
}

std::optional<FoundSpan> find_new_bits(std::string_view before, std::string_view after,
                                       const BitSearch& search) {
  const std::uint64_t width = search.run.width();
  std::optional<FoundSpan> found;
  for (std::uint64_t element = 0; element + search.stride <= after.size();
       element += search.stride) {
    for (std::uint64_t i = 0; i < search.run.count; ++i) {
      const std::uint64_t at = element + search.run.offset + i * width;
      const std::uint64_t bits = debuginfo::ByteReader(after, at).unsigned_of(width);
      if (search.accepts(bits) && bits != debuginfo::ByteReader(before, at).unsigned_of(width))
        found = {found ? found->first : at, at};
    }
  }
  return found;
}

std::uint64_t pointer_shift(const Blocks::value_type& block) {
  return (block.second.ordinal << 40) - block.first;
}

/// It is a sum over the 8-byte words, so that a GPU's threads can each add some of them.
std::uint64_t address_independent_digest(std::string_view content, const Blocks& blocks) {
  constexpr std::uint64_t odd_constant = 0x9e37'79b9'7f4a'7c15;
  std::uint64_t sum = 0;
  debuginfo::ByteReader reader(content);
  for (std::uint64_t position = 1; !reader.at_end(); ++position) {
    std::uint64_t word = reader.unsigned_of(std::min<std::uint64_t>(reader.remaining(), 8));
    if (const auto* block = block_holding(blocks, word)) word += pointer_shift(*block);
    word += position * odd_constant;
    word = (word ^ (word >> 32)) * odd_constant;
    word = (word ^ (word >> 29)) * odd_constant;
    sum += word ^ (word >> 32);
  }
  return sum;
}

}  // namespace gpuharness::debughooks
