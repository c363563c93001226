#include "tool/replay/comparison/buffer.hpp"

#include <algorithm>

namespace gpuharness::replay::comparison {
namespace {

void add_struct_members(ByteRange range, const protocol::BufferStart& start,
                        std::vector<Buffer>& buffers) {
  const std::uint64_t size = start.type.struct_bytes;
  std::map<values::Format, std::vector<bool>> floats;
  std::vector<bool> others(size, true);
  bool others_are_words = (size | start.offset) % sizeof(std::int32_t) == 0;
  for (const auto& [offset, count, format] : start.type.floats) {
    const std::size_t width = values::width_of(format);
    std::vector<bool>& members = floats.try_emplace(format, size, false).first->second;
    for (std::uint64_t at = offset; at < std::min(size, offset + count * width); ++at) {
      members[at] = true;
      others[at] = false;
    }
    if (width < sizeof(std::int32_t)) others_are_words = false;
  }
  for (auto& [format, members] : floats)
    buffers.push_back({range, &start, format, std::move(members)});
  const auto integers = others_are_words ? values::Format::int32 : values::Format::uint8;
  buffers.push_back({range, &start, integers, std::move(others)});
}

}  // namespace

std::vector<Buffer> buffers_in(const MemoryImage& allocation) {
  std::map<std::uint64_t, const protocol::BufferStart*> starts;
  for (const auto& start : allocation.buffers) starts.try_emplace(start.offset, &start);
  std::vector<Buffer> buffers;
  for (auto each = starts.begin(); each != starts.end(); ++each) {
    const auto& [offset, start] = *each;
    ByteRange range = allocation.range();
    if (each != starts.begin()) range.begin = offset;
    if (const auto next = std::next(each); next != starts.end()) range.end = next->first;
    const auto format = values::format_of_type(start->type.name);
    if (format || start->type.struct_bytes == 0) {
      buffers.push_back({range, start, format});
    } else {
      add_struct_members(range, *start, buffers);
    }
  }
  return buffers;
}

}  // namespace gpuharness::replay::comparison
