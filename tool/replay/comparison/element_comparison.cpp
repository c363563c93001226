#include "tool/replay/comparison/element_comparison.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace gpuharness::replay::comparison {
namespace {

using values::Format;
using values::Number;
using ByteRanges = std::vector<ByteRange>;

ByteRange overlap(ByteRange a, ByteRange b) {
  return {std::max(a.begin, b.begin), std::min(a.end, b.end)};
}

/// The parts of `range` in which the launch changed anything in either replay, in order.
ByteRanges changed_ranges(const MemoryImage& a, const MemoryImage& b, ByteRange range) {
  range = overlap(range, overlap(a.range(), b.range()));
  ByteRanges pieces;
  for (const MemoryImage* image : {&a, &b}) {
    for (const auto& [offset, bytes] : image->overwritten) {
      const ByteRange piece = overlap(range, {offset, offset + bytes.size()});
      if (piece.begin < piece.end) pieces.push_back(piece);
    }
  }
  std::sort(pieces.begin(), pieces.end(), [](auto x, auto y) { return x.begin < y.begin; });
  ByteRanges merged;
  for (const ByteRange piece : pieces) {
    if (merged.empty() || piece.begin > merged.back().end) merged.push_back(piece);
    merged.back().end = std::max(merged.back().end, piece.end);
  }
  return merged;
}

std::uint64_t bytes_in(const ByteRanges& ranges) {
  std::uint64_t bytes = 0;
  for (const ByteRange range : ranges) bytes += range.end - range.begin;
  return bytes;
}

void for_each_element(const Buffer& buffer, const ByteRanges& ranges, std::size_t width,
                      const auto& visit) {
  for (const auto& [begin, end] : ranges) {
    for (auto at = (begin + width - 1) / width * width; at + width <= end; at += width) {
      if (buffer.includes(at)) visit(at);
    }
  }
}

bool was_changed(const MemoryImage& image, std::uint64_t offset, std::size_t width) {
  return std::memcmp(image.before(offset), image.after(offset), width) != 0;
}

/// The magnitudes of some of the numbers other than zero that the launch wrote.
std::vector<Number> sampled_sizes(const MemoryImage& image, const Buffer& buffer, Format format) {
  constexpr std::uint64_t samples = 1000;
  const ByteRanges ranges = changed_ranges(image, image, buffer.range);
  const std::size_t width = values::width_of(format);
  // An odd stride meets every member of a struct of 2, 4 or 8 numbers.
  const std::uint64_t stride = (bytes_in(ranges) / width / samples) | 1;
  std::vector<Number> sizes;
  std::uint64_t seen = 0;
  for_each_element(buffer, ranges, width, [&](std::uint64_t at) {
    if (seen++ % stride != 0 || !was_changed(image, at, width)) return;
    const Number size = std::abs(values::read_number(image.after(at), format));
    if (size > 0) sizes.push_back(size);
  });
  return sizes;
}

/// Small integers and pointers are tiny or huge when read as floating-point numbers.
Format guess_format(const MemoryImage& image, const Buffer& buffer) {
  for (const Format format : {Format::float32, Format::float64}) {
    const auto sizes = sampled_sizes(image, buffer, format);
    const auto ordinary = std::count_if(sizes.begin(), sizes.end(),
                                        [](Number size) { return size > 1e-12 && size < 1e12; });
    if (static_cast<std::size_t>(ordinary) * 10 > sizes.size() * 9) return format;
  }
  const bool holds_words = (buffer.range.begin | buffer.range.end) % sizeof(std::int32_t) == 0;
  return holds_words ? Format::int32 : Format::uint8;
}

void count_mismatch(std::optional<Mismatch>& mismatch, std::uint64_t offset) {
  if (!mismatch) mismatch = {offset, 0};
  mismatch->offset = std::min(mismatch->offset, offset);
  ++mismatch->count;
}

bool sorts_before(Number a, Number b) { return a < b || (std::isnan(b) && !std::isnan(a)); }

}  // namespace

double default_tolerance(Format format) {
  if (format == Format::bfloat16) return 2e-2;
  if (format == Format::half) return 2e-3;
  return format == Format::float32 ? 1e-5 : 1e-10;
}

bool have_same_output(const MemoryImage& a, const MemoryImage& b, ByteRange range) {
  const ByteRanges ranges = changed_ranges(a, b, range);
  return std::all_of(ranges.begin(), ranges.end(), [&](ByteRange each) {
    return std::memcmp(a.after(each.begin), b.after(each.begin), each.end - each.begin) == 0;
  });
}

ElementComparison::ElementComparison(const Buffer& buffer, const MemoryImage& failing,
                                     const MemoryImage& good, std::optional<double> tolerance)
    : buffer_(buffer),
      format_(buffer.format ? *buffer.format
                            : guess_format(good.overwritten.empty() ? failing : good, buffer)),
      tolerance_(tolerance.value_or(default_tolerance(format_))) {
  if (!values::is_floating(format_)) return;
  auto sizes = sampled_sizes(good, buffer, format_);
  // Infinities and the largest numbers stand for "none yet", and say nothing about the others.
  std::erase_if(sizes, [](Number size) { return size > 1e30; });
  std::sort(sizes.begin(), sizes.end());
  if (!sizes.empty()) typical_size_ = sizes[(sizes.size() - 1) / 2];
}

bool ElementComparison::are_close(Number a, Number b) const {
  if (a == b || (std::isnan(a) && std::isnan(b))) return true;
  if (!values::is_floating(format_) || !std::isfinite(a) || !std::isfinite(b)) return false;
  return std::abs(a - b) <= tolerance_ * std::max({std::abs(a), std::abs(b), typical_size_});
}

bool ElementComparison::are_equal(const char* a, const char* b) const {
  return std::memcmp(a, b, width()) == 0 ||
         are_close(values::read_number(a, format_), values::read_number(b, format_));
}

std::optional<Mismatch> ElementComparison::mismatch(const MemoryImage& a,
                                                    const MemoryImage& b) const {
  std::optional<Mismatch> found;
  for_each_element(buffer_, changed_ranges(a, b, buffer_.range), width(), [&](std::uint64_t at) {
    if (are_equal(a.after(at), b.after(at))) return;
    if (was_changed(a, at, width()) || was_changed(b, at, width())) count_mismatch(found, at);
  });
  return found;
}

std::optional<Mismatch> ElementComparison::mismatch_before(const MemoryImage& a,
                                                           const MemoryImage& b) const {
  std::optional<Mismatch> found;
  for_each_element(buffer_, {overlap(buffer_.range, overlap(a.range(), b.range()))}, width(),
                   [&](auto at) {
                     if (!are_equal(a.before(at), b.before(at))) count_mismatch(found, at);
                   });
  return found;
}

std::optional<Mismatch> ElementComparison::surplus(const MemoryImage& a,
                                                   const MemoryImage& b) const {
  constexpr std::uint64_t most_elements = 1 << 22;
  const ByteRanges ranges = changed_ranges(a, b, buffer_.range);
  if (bytes_in(ranges) / width() > most_elements) return mismatch(a, b);
  const auto sorted_elements = [&](const MemoryImage& image) {
    std::vector<std::pair<Number, std::uint64_t>> elements;
    for_each_element(buffer_, ranges, width(), [&](std::uint64_t at) {
      if (!was_changed(a, at, width()) && !was_changed(b, at, width())) return;
      elements.emplace_back(values::read_number(image.after(at), format_), at);
    });
    std::stable_sort(elements.begin(), elements.end(),
                     [](const auto& x, const auto& y) { return sorts_before(x.first, y.first); });
    return elements;
  };
  const auto theirs = sorted_elements(b);
  auto next = theirs.begin();
  std::optional<Mismatch> found;
  for (const auto& [value, offset] : sorted_elements(a)) {
    while (next != theirs.end() && sorts_before(next->first, value) &&
           !are_close(next->first, value)) {
      ++next;
    }
    if (next != theirs.end() && are_close(next->first, value)) {
      ++next;
    } else {
      count_mismatch(found, offset);
    }
  }
  return found;
}

}  // namespace gpuharness::replay::comparison
