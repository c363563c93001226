#include "debughooks/values/lookalikes.hpp"

#include <dlfcn.h>
#include <malloc.h>

#include <array>
#include <atomic>
#include <cstring>
#include <map>
#include <set>

#include "debughooks/values/program_memory.hpp"
#include "harness/intercept/elf_symbols.hpp"

namespace gpuharness::debughooks {
namespace {

constexpr std::size_t same_bytes = 32;

// A replacement for free() has no room for a pointer to these.
void (*original_free)(void*) = nullptr;
std::atomic<std::size_t> held_bytes{0};
std::array<std::atomic<void*>, 8> held_blocks{};
std::atomic<unsigned> held_count{0};

/// A vector that has grown may have twice the room that it needs.
void hold_or_free(void* block) {
  const std::size_t bytes = malloc_usable_size(block);
  if (held_bytes != 0 && bytes >= held_bytes && bytes <= 2 * held_bytes + 16)
    block = held_blocks[held_count++ % held_blocks.size()].exchange(block);
  original_free(block);
}

void add_words(std::string_view bytes, std::set<std::uint64_t>& words) {
  for (std::uint64_t word = 0; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    words.insert(word);
  }
}

/// A container is on the stack, or is a member of a fixture or another object that the stack points
/// to. So pointers are followed for two levels.
std::set<std::uint64_t> pointers_from(const std::string& stack) {
  constexpr std::uint64_t object_bytes = 256;
  std::set<std::uint64_t> on_stack;
  add_words(stack, on_stack);
  std::set<std::uint64_t> all = on_stack;
  for (const std::uint64_t word : on_stack) add_words(read_if_readable(word, object_bytes), all);
  return all;
}

}  // namespace

void hold_freed_blocks(std::uint64_t bytes) {
  if (bytes > same_bytes || bytes == 0) held_bytes = bytes;
  if (held_bytes == 0 || original_free != nullptr) return;
  void* const in_use = dlsym(RTLD_DEFAULT, "free");
  original_free = reinterpret_cast<void (*)(void*)>(in_use);
  // Another allocator, such as a sanitizer's, is left alone.
  if (in_use == dlsym(RTLD_DEFAULT, "__libc_free"))
    intercept::redirect_symbol("free", in_use, reinterpret_cast<void*>(&hold_or_free));
}

/// The builtin makes this function save its callers' registers.
__attribute__((noinline)) std::string top_of_own_stack() {
  __builtin_unwind_init();
  constexpr std::uint64_t bytes_taken = 16 << 10;
  const std::uint64_t here = 0;
  return read_if_readable(reinterpret_cast<std::uint64_t>(&here), bytes_taken);
}

void add_lookalikes(std::vector<trace::Handover>& handovers, const std::string& stack) {
  constexpr std::size_t most_lookalikes = 8;
  constexpr std::size_t most_handovers = 8;
  std::multimap<std::string, std::uint64_t> by_start;
  std::set<std::uint64_t> pointers = pointers_from(stack);
  for (const auto& block : held_blocks)
    pointers.insert(reinterpret_cast<std::uint64_t>(block.load()));
  for (const auto pointer : pointers)
    by_start.emplace(read_if_readable(pointer, same_bytes), pointer);
  for (std::size_t i = 0; i < std::min(handovers.size(), most_handovers); ++i) {
    trace::Handover& handover = handovers[handovers.size() - 1 - i];
    if (handover.content.size() <= same_bytes) continue;
    const auto [first, last] = by_start.equal_range(handover.content.substr(0, same_bytes));
    for (auto at = first; at != last && handover.lookalikes.size() < most_lookalikes; ++at) {
      if (handover.to.position_of(at->second)) continue;
      std::string other = read_if_readable(at->second, handover.content.size());
      if (other.size() == handover.content.size() && other != handover.content)
        handover.lookalikes.push_back(std::move(other));
    }
  }
}

}  // namespace gpuharness::debughooks
