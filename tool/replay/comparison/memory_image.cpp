#include "tool/replay/comparison/memory_image.hpp"

#include <algorithm>
#include <stdexcept>

namespace gpuharness::replay::comparison {
namespace {

/// Leaves the image's former bytes in the patches.
void exchange_patches(MemoryImage& image, std::vector<protocol::MemoryPatch>& patches) {
  for (auto& [offset, bytes] : patches) {
    const ByteRange range = image.range();
    if (offset < range.begin || offset > range.end || bytes.size() > range.end - offset) {
      throw std::runtime_error("a replay's record of device memory is damaged");
    }
    std::swap_ranges(bytes.begin(), bytes.end(), &image.content[offset - image.start]);
  }
}

}  // namespace

void MemoryImage::apply(protocol::AllocationChanges changes) {
  if (start != changes.start || content.size() != changes.bytes) content.assign(changes.bytes, 0);
  ordinal = changes.ordinal;
  start = changes.start;
  buffers = std::move(changes.buffers);
  exchange_patches(*this, changes.before_launch);
  exchange_patches(*this, changes.by_launch);
  overwritten = std::move(changes.by_launch);
}

const char* MemoryImage::before(std::uint64_t offset) const {
  const auto patch = std::partition_point(
      overwritten.begin(), overwritten.end(),
      [&](const auto& each) { return each.offset + each.bytes.size() <= offset; });
  const bool is_in_patch = patch != overwritten.end() && patch->offset <= offset;
  return is_in_patch ? &patch->bytes[offset - patch->offset] : after(offset);
}

const LaunchImage& DeviceImage::apply(protocol::LaunchOutput output) {
  for (const MemoryImage* image : latest_.allocations) {
    by_ordinal_.at(image->ordinal).overwritten.clear();
  }
  for (const std::uint64_t ordinal : output.forgotten) by_ordinal_.erase(ordinal);
  latest_ = {output.launch, output.cut_short, std::move(output.arguments)};
  for (auto& changes : output.allocations) {
    MemoryImage& image = by_ordinal_[changes.ordinal];
    image.apply(std::move(changes));
    latest_.allocations.push_back(&image);
  }
  return latest_;
}

/// Ordinals agree unless one build makes more allocations. Positions agree unless the padding of a
/// struct argument happens to hold an old pointer.
std::map<const MemoryImage*, const MemoryImage*> counterparts(const LaunchImage& launch,
                                                              const LaunchImage& other) {
  std::map<std::uint64_t, const MemoryImage*> theirs;
  for (const MemoryImage* image : other.allocations) theirs[image->ordinal] = image;
  const bool goes_by_position =
      launch.allocations.size() == other.allocations.size() &&
      std::any_of(launch.allocations.begin(), launch.allocations.end(),
                  [&](const MemoryImage* image) { return !theirs.contains(image->ordinal); });
  std::map<const MemoryImage*, const MemoryImage*> pairs;
  for (std::size_t i = 0; i < launch.allocations.size(); ++i) {
    const MemoryImage* ours = launch.allocations[i];
    pairs[ours] = goes_by_position ? other.allocations[i] : theirs[ours->ordinal];
  }
  return pairs;
}

}  // namespace gpuharness::replay::comparison
