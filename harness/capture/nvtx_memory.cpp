#include "harness/capture/nvtx_memory.hpp"

#include <algorithm>
#include <array>

namespace gpuharness::capture::nvtx {
namespace {

// These have the layouts of nvToolsExtMem.h, which CUDA 12 lacks, as far as they are needed. A
// heap's handle is the number of its pool, and a region's handle is its address.

constexpr std::uint32_t virtual_address_type = 1;

struct VirtualRange {
  std::size_t bytes;
  std::uintptr_t address;
};

struct HeapDescription {
  std::uint64_t header;
  std::uint32_t usage;
  std::uint32_t type;
  std::size_t range_size;
  const VirtualRange* range;
};

template <class Item>
struct Items {
  std::size_t count;
  std::size_t stride;
  const char* first;

  const Item& operator[](std::size_t index) const {
    return *reinterpret_cast<const Item*>(first + index * stride);
  }
};

struct NewRegions {
  std::uint32_t header;
  std::uint32_t type;
  std::uintptr_t heap;
  Items<VirtualRange> ranges;
  std::uintptr_t* handles;
};

template <class Item>
struct RegionBatch {
  std::uint32_t header;
  std::uint32_t type;
  Items<Item> items;
};

intercept::PoolListener* annotated_pools = nullptr;

std::uintptr_t register_heap(void* /*domain*/, const HeapDescription* heap) {
  constexpr std::uint32_t suballocator = 1;
  constexpr std::uintptr_t ignored = UINTPTR_MAX;
  if (heap == nullptr || heap->usage != suballocator || heap->type != virtual_address_type ||
      heap->range == nullptr)
    return ignored;
  return annotated_pools->add_pool(heap->range->address, heap->range->bytes);
}

void unregister_heap(void* /*domain*/, std::uintptr_t heap) { annotated_pools->remove_pool(heap); }
void reset_heap(void* /*domain*/, std::uintptr_t heap) { annotated_pools->reset_pool(heap); }

void register_regions(void* /*domain*/, const NewRegions* batch) {
  if (batch == nullptr || batch->type != virtual_address_type) return;
  for (std::size_t i = 0; i < batch->ranges.count; ++i) {
    const VirtualRange& range = batch->ranges[i];
    annotated_pools->add_buffer(batch->heap, range.address, range.bytes);
    if (batch->handles != nullptr) batch->handles[i] = range.address;
  }
}

void resize_regions(void* /*domain*/, const RegionBatch<VirtualRange>* batch) {
  if (batch == nullptr || batch->type != virtual_address_type) return;
  for (std::size_t i = 0; i < batch->items.count; ++i)
    annotated_pools->resize_buffer(batch->items[i].address, batch->items[i].bytes);
}

void unregister_regions(void* /*domain*/, const RegionBatch<std::uintptr_t>* batch) {
  for (std::size_t i = 0; batch != nullptr && i < batch->items.count; ++i)
    annotated_pools->remove_buffer(batch->items[i]);
}

}  // namespace

void install_memory_annotations(const Extension& extension, intercept::PoolListener& listener) {
  constexpr std::uint16_t memory_module = 1;
  const auto slot_for = [](auto* function) { return reinterpret_cast<std::intptr_t>(function); };
  const std::array functions{slot_for(register_heap),  slot_for(unregister_heap),
                             slot_for(reset_heap),     slot_for(register_regions),
                             slot_for(resize_regions), slot_for(unregister_regions)};
  if (extension.module != memory_module || extension.segment_count == 0) return;
  annotated_pools = &listener;
  const Extension::Slots& slots = extension.segments[0];
  if (slots.count >= functions.size())
    std::copy(functions.begin(), functions.end(), slots.functions);
}

}  // namespace gpuharness::capture::nvtx
