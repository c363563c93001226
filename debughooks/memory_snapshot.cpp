#include "debughooks/memory_snapshot.hpp"

#include <algorithm>
#include <cstring>

#include "common/journal/writer.hpp"
#include "common/os/signature.hpp"
#include "harness/intercept/driver.hpp"

namespace gpuharness::capture {
namespace {

struct FloatFormat {
  std::size_t bytes;
  std::uint64_t exponent;
};

/// Vector types such as float4 count as their elements.
std::optional<FloatFormat> float_format(std::string type) {
  if (type.starts_with("__nv_bfloat16")) return FloatFormat{2, 0x7f80};
  if (!type.empty() && type.back() >= '1' && type.back() <= '4') type.pop_back();
  if (type == "float") return FloatFormat{4, 0x7f80'0000};
  if (type == "double") return FloatFormat{8, 0x7ff0'0000'0000'0000};
  if (type == "__half") return FloatFormat{2, 0x7c00};
  return std::nullopt;
}

bool is_integer(const std::string& type) {
  const auto words = os::split(type, " 1234");
  return !words.empty() && std::all_of(words.begin(), words.end(), [](const std::string& word) {
    return std::string_view(" bool char short int long signed unsigned uchar ushort uint ulong ")
               .find(" " + word + " ") != std::string_view::npos;
  });
}

std::uint64_t word_at(std::string_view bytes, std::size_t offset, std::size_t size = 8) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes.data() + offset, size);
  return word;
}

const allocations::Table::value_type* block_holding(const allocations::Table& blocks,
                                                    std::uint64_t address) {
  auto after = blocks.upper_bound(address);
  if (after == blocks.begin()) return nullptr;
  --after;
  return address - after->first < after->second.bytes ? &*after : nullptr;
}

std::string read_device(std::uint64_t address, std::size_t bytes) {
  const OwnCalls own;
  std::string content(bytes, '\0');
  Driver::get()->call("cuMemcpy", content.data(), address, bytes);
  return content;
}

/// "a NaN to element 7", for the first that was not there before.
std::string first_non_finite(std::string_view before, std::string_view after, FloatFormat format) {
  const std::uint64_t fraction = (format.exponent & -format.exponent) - 1;
  for (std::size_t at = 0; at + format.bytes <= after.size(); at += format.bytes) {
    const std::uint64_t bits = word_at(after, at, format.bytes);
    if ((bits & format.exponent) != format.exponent || bits == word_at(before, at, format.bytes))
      continue;
    return ((bits & fraction) != 0 ? "a NaN to element " : "an infinity to element ") +
           std::to_string(at / format.bytes);
  }
  return {};
}

}  // namespace

MemoryScan::MemoryScan(const PendingLaunch& launch, std::uint64_t limit)
    : launch_(launch.number()) {
  const auto arguments = launch.arguments();
  const os::Strings types = os::parameter_types(launch.kernel());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    add_buffers_in(arguments[i], types.size() == arguments.size() ? types[i] : "", i + 1);
  }
  if (buffers_.empty()) {
    for (const auto& [address, block] : blocks_) buffers_.push_back({address, block.bytes});
    std::sort(buffers_.begin(), buffers_.end(), [&](const Buffer& a, const Buffer& b) {
      return blocks_.at(a.address).ordinal < blocks_.at(b.address).ordinal;
    });
  }
  // Arrays that share an allocation end where the next begins. All get an equal share of the limit.
  for (auto& buffer : buffers_) {
    for (const auto& other : buffers_) {
      if (other.address > buffer.address)
        buffer.bytes = std::min(buffer.bytes, other.address - buffer.address);
    }
    cut_short_ = cut_short_ || buffer.bytes > limit / buffers_.size();
    buffer.before = read_device(buffer.address, std::min(buffer.bytes, limit / buffers_.size()));
  }
}

/// A struct may hold pointers anywhere.
void MemoryScan::add_buffers_in(std::string_view argument, const std::string& type,
                                std::size_t index) {
  for (std::size_t at = 0; at + 8 <= argument.size(); at += 8) {
    const std::uint64_t address = word_at(argument, at);
    if (const auto* block = block_holding(blocks_, address)) {
      buffers_.push_back({address, block->first + block->second.bytes - address,
                          type.ends_with('*') ? type.substr(0, type.size() - 1) : "", index});
    }
  }
}

/// Addresses differ from run to run, so pointers count by what they point to.
std::uint64_t MemoryScan::digest(std::string content) const {
  for (std::size_t at = 0; at + 8 <= content.size(); at += 8) {
    const std::uint64_t word = word_at(content, at);
    if (const auto* block = block_holding(blocks_, word)) {
      const std::uint64_t place = (block->second.ordinal << 40) + (word - block->first);
      std::memcpy(&content[at], &place, sizeof place);
    }
  }
  return std::hash<std::string>{}(content);
}

void MemoryScan::finish() const {
  journal::MemorySnapshot look{.launch = launch_, .cut_short = cut_short_ ? 1U : 0U};
  for (const auto& buffer : buffers_) {
    const std::string after = read_device(buffer.address, buffer.before.size());
    if (after == buffer.before) continue;
    look.digest = look.digest * 31 + digest(after);
    const auto format = float_format(buffer.type);
    if (!format && !is_integer(buffer.type)) look.untyped = 1;
    const std::string found =
        format && look.non_finite == 0 ? first_non_finite(buffer.before, after, *format) : "";
    if (found.empty()) continue;
    look.non_finite =
        journal::intern(found + " of argument " + std::to_string(buffer.argument) + " (" +
                        buffer.type + "*, " + std::to_string(buffer.bytes) + " bytes)");
  }
  journal::append(look);
}

}  // namespace gpuharness::capture
