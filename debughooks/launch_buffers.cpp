#include "debughooks/launch_buffers.hpp"

#include <algorithm>

#include "common/debuginfo/byte_reader.hpp"

namespace gpuharness::debughooks {
namespace {

std::uint64_t pointer_at(std::string_view bytes, std::size_t offset) {
  return debuginfo::ByteReader(bytes, offset).read<std::uint64_t>();
}

std::vector<LaunchBuffer> all_in_order_of_allocation(const Blocks& blocks) {
  std::vector<LaunchBuffer> buffers;
  for (const auto& [address, block] : blocks) buffers.push_back({address, block.bytes});
  std::sort(buffers.begin(), buffers.end(), [&](const LaunchBuffer& a, const LaunchBuffer& b) {
    return blocks.at(a.address).ordinal < blocks.at(b.address).ordinal;
  });
  return buffers;
}

/// Follows pointers from the arguments outwards, the nearest first.
class BufferWalk {
 public:
  BufferWalk(const Blocks& blocks, ElementLayouts& layouts) : blocks_(blocks), layouts_(layouts) {}

  void add_argument(const Argument& argument, std::size_t position) {
    for (const PointerSlot& slot : layouts_.of(argument.type).pointers) {
      if (LaunchBuffer* added = add(pointer_at(argument.bytes, slot.offset), slot.target)) {
        added->argument = position;
        added->path = std::string(argument.name) + member_path(*argument.type, slot.offset);
      }
    }
  }

  void follow_stored_pointers(const MemoryReader& read) {
    // The list grows meanwhile.
    for (std::size_t i = 0; i < found_.buffers.size() && !found_.is_cut_short; ++i) {
      const auto& slots = layouts_.of(found_.buffers[i].element).pointers;
      if (std::any_of(slots.begin(), slots.end(), [](const auto& slot) { return slot.target; }))
        follow_pointers_in(LaunchBuffer(found_.buffers[i]), read);
    }
  }

  ReachableBuffers finish() {
    for (LaunchBuffer& buffer : found_.buffers) {
      buffer.bytes = bytes_from(buffer.address);
      if (buffer.element != nullptr) buffer.element_type = debuginfo::name_of(*buffer.element);
    }
    return std::move(found_);
  }

 private:
  static constexpr std::uint64_t most_bytes_read = 256 << 10;
  static constexpr std::size_t most_reads = 64;
  static constexpr std::size_t most_buffers = 4096;

  /// Gives the buffer if it is new, or if this pointer tells more about it than the first did.
  LaunchBuffer* add(std::uint64_t address, const debuginfo::Type* element) {
    if (block_holding(blocks_, address) == nullptr) return nullptr;
    const auto [entry, is_new] = by_address_.try_emplace(address, found_.buffers.size());
    LaunchBuffer& buffer =
        is_new ? found_.buffers.emplace_back(LaunchBuffer{address}) : found_.buffers[entry->second];
    if (!is_new && trust_in(element) <= trust_in(buffer.element)) return nullptr;
    buffer.element = element;
    return &buffer;
  }

  /// The end of a range of floats may be the start of some integers, which must not be searched
  /// for NaNs. So a type without floats is trusted most, unless it is that of raw bytes.
  int trust_in(const debuginfo::Type* element) {
    const ElementLayout& layout = layouts_.of(element);
    if (element == nullptr || element->kind == debuginfo::Type::Kind::opaque || layout.bytes == 1)
      return 0;
    return layout.floats.empty() ? 2 : 1;
  }

  std::uint64_t bytes_from(std::uint64_t address) const {
    const auto& [start, block] = *block_holding(blocks_, address);
    const auto next = by_address_.upper_bound(address);
    return std::min(start + block.bytes, next != by_address_.end() ? next->first : UINT64_MAX) -
           address;
  }

  void follow_pointers_in(const LaunchBuffer& holder, const MemoryReader& read) {
    const ElementLayout& layout = layouts_.of(holder.element);
    const std::string content =
        ++reads_ <= most_reads
            ? read(holder.address, std::min(bytes_from(holder.address), most_bytes_read))
            : "";
    // The buffer shrinks if it turns out that the rows of a table follow its list of rows.
    for (std::uint64_t at = 0; at + layout.bytes <= bytes_from(holder.address);
         at += layout.bytes) {
      if (at + layout.bytes > content.size() || found_.buffers.size() >= most_buffers) {
        found_.is_cut_short = true;
        return;
      }
      for (const PointerSlot& slot : layout.pointers) {
        const std::uint64_t address = pointer_at(content, at + slot.offset);
        const bool is_link_to_sibling =
            slot.target == holder.element && address - holder.address < bytes_from(holder.address);
        if (slot.target == nullptr || is_link_to_sibling) continue;
        if (LaunchBuffer* added = add(address, slot.target)) {
          added->argument = holder.argument;
          added->path = holder.path + "[" + std::to_string(at / layout.bytes) + "]" +
                        member_path(*holder.element, slot.offset);
        }
      }
    }
  }

  const Blocks& blocks_;
  ElementLayouts& layouts_;
  ReachableBuffers found_;
  std::map<std::uint64_t, std::size_t> by_address_;  ///< Indices into the buffers.
  std::size_t reads_ = 0;
};

}  // namespace

const Blocks::value_type* block_holding(const Blocks& blocks, std::uint64_t address) {
  auto block = blocks.upper_bound(address);
  if (block == blocks.begin()) return nullptr;
  --block;
  return address - block->first < block->second.bytes ? &*block : nullptr;
}

std::string allocation_text(const Blocks::mapped_type& block) {
  return "allocation " + std::to_string(block.ordinal) + " (" +
         os::counted(block.bytes, "byte", "bytes") + ")";
}

ReachableBuffers reachable_buffers(const std::vector<Argument>& arguments, const Blocks& blocks,
                                   ElementLayouts& layouts, const MemoryReader& read) {
  BufferWalk walk(blocks, layouts);
  for (std::size_t i = 0; i < arguments.size(); ++i) walk.add_argument(arguments[i], i + 1);
  if (read) walk.follow_stored_pointers(read);
  ReachableBuffers found = walk.finish();
  if (found.buffers.empty()) found.buffers = all_in_order_of_allocation(blocks);
  return found;
}

}  // namespace gpuharness::debughooks
