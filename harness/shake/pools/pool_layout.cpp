#include "harness/shake/pools/pool_layout.hpp"

namespace gpuharness::shake {
namespace {

void erase_overlapping(std::map<std::uint64_t, Extent>& buffers, const Extent& with) {
  auto buffer = buffers.lower_bound(with.address);
  if (buffer != buffers.begin() && std::prev(buffer)->second.end() > with.address) --buffer;
  while (buffer != buffers.end() && buffer->first < with.end()) buffer = buffers.erase(buffer);
}

}  // namespace

void PoolLayout::add(const Extent& buffer) {
  erase_overlapping(live_, buffer);
  erase_overlapping(freed_, buffer);
  live_[buffer.address] = buffer;
}

void PoolLayout::mark_freed(std::uint64_t address, const std::string& stack) {
  auto buffer = live_.extract(address);
  if (!buffer) return;
  buffer.mapped().freed_at = &stack;
  freed_.insert(std::move(buffer));
}

const Extent* PoolLayout::live_at(std::uint64_t address) const {
  const auto found = live_.find(address);
  return found != live_.end() ? &found->second : nullptr;
}

bool PoolLayout::is_unused(std::uint64_t address) const {
  const auto after = live_.upper_bound(address);
  return after == live_.begin() || std::prev(after)->second.end() <= address;
}

std::array<AddressRange, 2> PoolLayout::margins_of(AddressRange range) const {
  const auto at = live_.lower_bound(range.begin);
  const std::uint64_t lowest = at == live_.begin() ? range_.begin : std::prev(at)->second.end();
  const auto after = live_.lower_bound(range.end);
  const std::uint64_t highest = after == live_.end() ? range_.end : after->first;
  const std::uint64_t room_before = range.begin - std::min(lowest, range.begin);
  return {{{range.begin - std::min(room_before, margin_bytes), range.begin},
           {range.end, std::min(highest, range.end + margin_bytes)}}};
}

std::vector<AddressRange> PoolLayout::unused_ranges() const {
  std::vector<AddressRange> unused;
  std::uint64_t begin = range_.begin;
  for (const auto& [address, buffer] : live_) {
    if (begin < address) unused.push_back({begin, address});
    begin = buffer.end();
  }
  if (begin < range_.end) unused.push_back({begin, range_.end});
  return unused;
}

std::optional<Extent> PoolLayout::missed_at(std::uint64_t address) const {
  const auto after = live_.upper_bound(address);
  const Extent* before = after != live_.begin() ? &std::prev(after)->second : nullptr;
  // The first byte after a buffer is far more often overrun than used after another's release.
  if (before != nullptr && address <= before->end()) return *before;
  if (auto freed = freed_.upper_bound(address);
      freed != freed_.begin() && address < (--freed)->second.end())
    return freed->second;
  if (after == live_.end()) return before != nullptr ? std::optional(*before) : std::nullopt;
  const bool is_nearer_before =
      before != nullptr && address - before->end() < after->first - address;
  return is_nearer_before ? *before : after->second;
}

}  // namespace gpuharness::shake
