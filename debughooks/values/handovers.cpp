#include "debughooks/values/handovers.hpp"

#include <algorithm>
#include <cstring>
#include <set>

namespace gpuharness::debughooks {
namespace {

/// The callers' registers are included, because the builtin makes this function save them.
__attribute__((noinline)) std::string top_of_own_stack() {
  __builtin_unwind_init();
  constexpr std::uint64_t bytes_taken = 16 << 10;
  const std::uint64_t here = 0;
  return read_if_readable(reinterpret_cast<std::uint64_t>(&here), bytes_taken);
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

/// GoogleTest prints only the first 32 elements of two containers that differ.
void add_lookalikes(std::vector<trace::Handover>& handovers, const std::string& stack) {
  constexpr std::size_t same_bytes = 32;
  constexpr std::size_t most_lookalikes = 8;
  constexpr std::size_t most_handovers = 8;
  std::multimap<std::string, std::uint64_t> by_start;
  for (const auto pointer : pointers_from(stack))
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

}  // namespace

void Handovers::keep(trace::Handover handover) {
  handover.to.for_each_piece(0, byte_limit_, [&](auto address, auto /*position*/, auto length) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    handover.content.append(reinterpret_cast<const char*>(address), length);
  });
  lacks_some_ |= handover.to.bytes() > byte_limit_;
  kept_bytes_ += handover.content.size() + sizeof handover;
  kept_.push_back(std::move(handover));
  for (; kept_bytes_ > byte_limit_ && kept_.size() > 1; kept_.pop_front()) {
    kept_bytes_ -= kept_.front().content.size() + sizeof handover;
    lacks_some_ = true;
  }
}

void Handovers::after(const Step& step) {
  if (step.allocation != nullptr) {
    newest_allocation_ =
        std::max(newest_allocation_, memory_.place_of(*step.allocation->address).allocation);
    return;
  }
  last_work_ = step.number;
  newest_allocation_at_work_ = newest_allocation_;
  if (step.copy == nullptr || !memory_.is_download(*step.copy) || !memory_.wait()) return;
  const trace::Place source = memory_.place_of(step.copy->from.start);
  trace::Handover handover{step.number, true, source.allocation, step.copy->from, step.copy->to};
  handover.from.start = source.offset;
  keep(std::move(handover));
}

void Handovers::keep_if_shared(std::uint64_t address,
                               const intercept::AllocationTracker::Block& block) {
  if (block.kind == journal::MemoryKind::device || block.ordinal > newest_allocation_at_work_)
    return;
  keep({last_work_, false, block.ordinal, {0, block.bytes}, {address, block.bytes}});
}

void Handovers::before_release(std::uint64_t address) {
  if (const auto block = memory_.allocations().holding(address))
    keep_if_shared(block->first, block->second);
}

void Handovers::finish(trace::Report& report) {
  if (!report.failed) return;
  report.thread_stack = top_of_own_stack();
  for (const auto& [address, block] : memory_.allocations().live()) keep_if_shared(address, block);
  report.handovers.assign(std::make_move_iterator(kept_.begin()),
                          std::make_move_iterator(kept_.end()));
  report.lacks_handovers = lacks_some_;
  add_lookalikes(report.handovers, report.thread_stack);
}

}  // namespace gpuharness::debughooks
