#include "debughooks/snapshots/non_finite_search.hpp"

#include <algorithm>

namespace gpuharness::debughooks {
namespace {

using NonFiniteKind = protocol::NonFiniteWrite::Kind;

std::uint64_t bits_of_infinity(values::Format format) {
  if (format == values::Format::half) return 0x7c00;
  if (format == values::Format::bfloat16) return 0x7f80;
  return format == values::Format::float32 ? 0x7f80'0000 : 0x7ff0'0000'0000'0000;
}

std::vector<BitSearch> searches_for(NonFiniteKind kind, const ElementLayout& layout) {
  std::vector<BitSearch> searches;
  for (const FloatRun& run : layout.floats) {
    const std::uint64_t magnitude = ~std::uint64_t{0} >> (65 - 8 * run.width());
    const auto add = [&](std::uint64_t mask, std::uint64_t low, std::uint64_t high) {
      searches.push_back({run, layout.bytes, mask, low, high});
    };
    if (run.format) {
      const std::uint64_t infinity = bits_of_infinity(*run.format);
      if (kind == NonFiniteKind::nan) add(magnitude, infinity + 1, magnitude);
      if (kind == NonFiniteKind::infinity) add(magnitude, infinity, infinity);
    } else if (kind == NonFiniteKind::nan_bits) {
      // Every small negative integer is a NaN if read as a float, so only the NaNs that a GPU's
      // arithmetic makes are looked for: that of a float, and the upper half of that of a double.
      add(0xffff'ffff, 0x7fff'ffff, 0x7fff'ffff);
      add(magnitude, 0x7ff8'0000, 0x7ff8'0000);
    }
  }
  return searches;
}

std::uint64_t ordinal_at(const Blocks& blocks, std::uint64_t address) {
  return block_holding(blocks, address)->second.ordinal;
}

const LaunchBuffer& buffer_holding(const std::vector<LaunchBuffer>& buffers,
                                   std::uint64_t address) {
  return *std::prev(std::partition_point(buffers.begin(), buffers.end(), [&](const auto& buffer) {
    return buffer.address <= address;
  }));
}

/// Gives "argument 2 (float* view.data, 128 bytes)".
std::string buffer_text(const LaunchBuffer& buffer, const Blocks& blocks) {
  constexpr std::size_t longest_part = 100;
  if (buffer.argument == 0) return allocation_text(blocks.at(buffer.address));
  const std::string type =
      buffer.element_type.empty() ? "" : os::shorten(buffer.element_type, longest_part) + "*";
  const bool lacks_name = buffer.path.starts_with('.') || buffer.path.starts_with('[');
  const std::string path = (lacks_name ? "argument" : "") + os::shorten(buffer.path, longest_part);
  const std::string pointer = os::trim(type + " " + path);
  return "argument " + std::to_string(buffer.argument) + " (" + pointer +
         (pointer.empty() ? "" : ", ") + os::counted(buffer.bytes, "byte", "bytes") + ")";
}

std::string place_text(const LaunchBuffer& buffer, std::uint64_t address, const Blocks& blocks,
                       bool has_known_type) {
  const std::uint64_t offset = address - buffer.address;
  const std::string holder = " of " + buffer_text(buffer, blocks);
  if (!has_known_type) return "byte " + std::to_string(offset) + holder;
  const std::string member = member_path(*buffer.element, offset % buffer.element->bytes);
  return (member.empty() ? "" : "member " + member.substr(member[0] == '.' ? 1 : 0) + " of ") +
         "element " + std::to_string(offset / buffer.element->bytes) + holder;
}

}  // namespace

protocol::NonFiniteWrites NonFiniteSearch::search(const WatchedLaunch& launch,
                                                  const std::vector<std::size_t>& changed_ranges) {
  protocol::NonFiniteWrites writes;
  bool has_found_nan = !nans_.empty();
  std::vector<std::pair<std::size_t, FoundSpan>> new_infinities;
  for (const auto kind : {Write::Kind::nan, Write::Kind::nan_bits, Write::Kind::infinity}) {
    for (const std::size_t range : changed_ranges) {
      if (has_found_nan && kind != Write::Kind::infinity) break;
      const auto span = find(launch, range, kind);
      if (!span) continue;
      if (writes.empty() || writes.back().kind != kind)
        writes.push_back(describe(launch, {range, span->first}, kind));
      if (kind == Write::Kind::nan_bits) remember_nan_bits(launch, {range, span->first});
      if (kind == Write::Kind::nan) has_found_nan = true;
      if (kind == Write::Kind::infinity) new_infinities.emplace_back(range, *span);
    }
  }
  for (const auto& [range, span] : new_infinities) remember_infinities(launch, range, span);
  if (!writes.empty() && writes[0].kind == Write::Kind::nan) {
    if (auto earlier = earlier_nan_given(launch)) writes.push_back(std::move(*earlier));
    remember_nans(launch, changed_ranges);
  } else if (std::any_of(nans_.begin(), nans_.end(),
                         [&](const WrittenNan& nan) { return keeps_nan(launch, nan); })) {
    writes.push_back({Write::Kind::kept_nan});
    remember_nans(launch, changed_ranges);
  }
  return writes;
}

const ElementLayout& NonFiniteSearch::layout_of(const WatchedLaunch& launch, std::size_t range) {
  return layouts_.of(launch.plan.buffers[range][0].element);
}

std::optional<FoundSpan> NonFiniteSearch::find(const WatchedLaunch& launch, std::size_t range,
                                               Write::Kind kind) {
  std::optional<FoundSpan> all;
  for (const BitSearch& search : searches_for(kind, layout_of(launch, range))) {
    const auto span = launch.images.find_new(range, search);
    if (span)
      all = all ? FoundSpan{std::min(all->first, span->first), std::max(all->last, span->last)}
                : *span;
  }
  return all;
}

protocol::NonFiniteWrite NonFiniteSearch::describe(const WatchedLaunch& launch, Spot spot,
                                                   Write::Kind kind) {
  const std::uint64_t address = launch.plan.ranges[spot.range].address + spot.offset;
  const LaunchBuffer& buffer = buffer_holding(launch.plan.buffers[spot.range], address);
  const bool has_known_type = kind != Write::Kind::nan_bits;
  Write write{kind, place_text(buffer, address, launch.blocks, has_known_type)};
  if (!has_known_type) return write;
  const std::uint64_t stride = buffer.element->bytes;
  const std::uint64_t index = (address - buffer.address) / stride;
  const std::uint64_t bytes_before = buffer.address - block_holding(launch.blocks, address)->first;
  if (bytes_before % stride == 0) write.element = bytes_before / stride + index;
  if (kind == Write::Kind::earlier_nan) return write;
  // A sum makes an infinity of any infinity. For a NaN, one at another index would prove too
  // little.
  write.input = input_given(launch, index, Write::Kind::infinity, kind == Write::Kind::infinity);
  if (kind == Write::Kind::nan && write.input.place.empty())
    write.input = input_given(launch, index, kind, false);
  return write;
}

protocol::NonFiniteWrite::Input NonFiniteSearch::input_given(const WatchedLaunch& launch,
                                                             std::uint64_t index, Write::Kind kind,
                                                             bool at_any_index) {
  constexpr std::size_t most_buffers_read = 16;
  const WatchPlan& plan = launch.plan;
  Write::Input elsewhere;
  std::size_t buffers_read = 0;
  for (std::size_t range = 0; range < plan.ranges.size(); ++range) {
    const std::uint64_t start = plan.ranges[range].address;
    const std::uint64_t stride = layout_of(launch, range).bytes;
    for (const LaunchBuffer& buffer : plan.buffers[range]) {
      if (++buffers_read > most_buffers_read) return elsewhere;
      if (index >= buffer.bytes / stride) continue;
      if (auto input = input_at(launch, {range, buffer.address - start + index * stride}, kind)) {
        input->has_same_index = true;
        return *input;
      }
    }
    const auto known = infinities_.lower_bound(start);
    if (at_any_index && elsewhere.place.empty() && known != infinities_.end()) {
      const Spot element{range, (known->first - start) / stride * stride};
      elsewhere = input_at(launch, element, kind).value_or(elsewhere);
    }
  }
  return elsewhere;
}

/// Looks at one element as it was before the launch.
std::optional<NonFiniteSearch::Spot> NonFiniteSearch::find_before(const WatchedLaunch& launch,
                                                                  Spot element, Write::Kind kind) {
  const ElementLayout& layout = layout_of(launch, element.range);
  const auto searches = searches_for(kind, layout);
  if (searches.empty() || element.offset + layout.bytes > launch.plan.ranges[element.range].bytes)
    return std::nullopt;
  const std::string content =
      launch.images.read_before(element.range, element.offset, layout.bytes);
  for (const BitSearch& search : searches) {
    if (const auto span = find_new_bits({}, content, search))
      return Spot{element.range, element.offset + span->first};
  }
  return std::nullopt;
}

std::optional<protocol::NonFiniteWrite::Input> NonFiniteSearch::input_at(
    const WatchedLaunch& launch, Spot element, Write::Kind kind) {
  const auto spot = find_before(launch, element, kind);
  if (!spot) return std::nullopt;
  const std::uint64_t address = launch.plan.ranges[spot->range].address + spot->offset;
  const LaunchBuffer& buffer = buffer_holding(launch.plan.buffers[spot->range], address);
  Write::Input input{place_text(buffer, address, launch.blocks, true)};
  input.is_nan = kind == Write::Kind::nan;
  if (input.is_nan) return input;
  if (const auto next = infinities_.upper_bound(address); next != infinities_.begin()) {
    const WrittenInfinities& written = std::prev(next)->second;
    if (address <= written.last_address && written.allocation == ordinal_at(launch.blocks, address))
      input.writer = written.launch;
  }
  return input;
}

std::optional<NonFiniteSearch::Spot> NonFiniteSearch::element_holding(const WatchedLaunch& launch,
                                                                      const WrittenNan& nan) {
  for (std::size_t range = 0; range < launch.plan.ranges.size(); ++range) {
    const std::uint64_t offset = nan.address - launch.plan.ranges[range].address;
    if (offset >= launch.plan.ranges[range].bytes ||
        ordinal_at(launch.blocks, nan.address) != nan.allocation)
      continue;
    const std::uint64_t stride = layout_of(launch, range).bytes;
    return Spot{range, offset / stride * stride};
  }
  return std::nullopt;
}

/// A NaN that the launch overwrites with a number was most likely in its output, as a poison.
bool NonFiniteSearch::keeps_nan(const WatchedLaunch& launch, const WrittenNan& nan) {
  const auto element = element_holding(launch, nan);
  if (!element || !find_before(launch, *element, Write::Kind::nan)) return false;
  const ElementLayout& layout = layout_of(launch, element->range);
  const std::string after = launch.images.read_after(element->range, element->offset, layout.bytes);
  const auto searches = searches_for(Write::Kind::nan, layout);
  return std::any_of(searches.begin(), searches.end(), [&](const BitSearch& search) {
    return find_new_bits({}, after, search).has_value();
  });
}

void NonFiniteSearch::remember_nans(const WatchedLaunch& launch,
                                    const std::vector<std::size_t>& changed_ranges) {
  constexpr std::size_t most_remembered = 16;
  for (const std::size_t range : changed_ranges) {
    const auto span = find(launch, range, Write::Kind::nan);
    if (!span) continue;
    const std::uint64_t address = launch.plan.ranges[range].address + span->first;
    nans_.push_front({address, ordinal_at(launch.blocks, address), launch.number});
    if (nans_.size() > most_remembered) nans_.pop_back();
  }
}

/// Bits of an unknown type are proved to be a NaN once a launch is given them as a number.
std::optional<protocol::NonFiniteWrite> NonFiniteSearch::earlier_nan_given(
    const WatchedLaunch& launch) {
  for (const WrittenNan& bits : nan_bits_) {
    const auto element = element_holding(launch, bits);
    const auto spot = element ? find_before(launch, *element, Write::Kind::nan) : std::nullopt;
    if (!spot) continue;
    const std::uint64_t offset = bits.address - launch.plan.ranges[spot->range].address;
    if (offset - spot->offset > 4) continue;  // The bits of a double are its upper half.
    Write write = describe(launch, *spot, Write::Kind::earlier_nan);
    write.input.writer = bits.launch;
    return write;
  }
  return std::nullopt;
}

void NonFiniteSearch::remember_nan_bits(const WatchedLaunch& launch, Spot spot) {
  constexpr std::size_t most_remembered = 256;
  const std::uint64_t address = launch.plan.ranges[spot.range].address + spot.offset;
  if (nan_bits_.size() < most_remembered)
    nan_bits_.push_back({address, ordinal_at(launch.blocks, address), launch.number});
}

void NonFiniteSearch::remember_infinities(const WatchedLaunch& launch, std::size_t range,
                                          FoundSpan span) {
  const std::uint64_t start = launch.plan.ranges[range].address;
  const std::uint64_t allocation = ordinal_at(launch.blocks, start);
  infinities_.erase(infinities_.lower_bound(start + span.first),
                    infinities_.upper_bound(start + span.last));
  infinities_[start + span.first] = {start + span.last, allocation, launch.number};
}

}  // namespace gpuharness::debughooks
