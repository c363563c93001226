#include "debughooks/values/handovers.hpp"

#include <algorithm>

#include "debughooks/values/lookalikes.hpp"

namespace gpuharness::debughooks {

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
  hold_freed_blocks(step.copy->to.bytes());
}

void Handovers::keep_if_shared(std::uint64_t address,
                               const intercept::AllocationTracker::Block& block) {
  const bool is_too_new =
      block.ordinal > newest_allocation_at_work_ && !trace::is_variable(block.ordinal);
  if (block.kind == journal::MemoryKind::device || is_too_new) return;
  keep({last_work_, false, block.ordinal, {0, block.bytes}, {address, block.bytes}});
}

void Handovers::before_release(std::uint64_t address) {
  if (const auto block = memory_.allocations().holding(address))
    keep_if_shared(block->first, block->second);
}

void Handovers::finish(trace::Report& report) {
  if (!report.failed) return;
  hold_freed_blocks(0);
  report.thread_stack = top_of_own_stack();
  for (const auto& [address, block] : memory_.allocations().live()) keep_if_shared(address, block);
  report.handovers.assign(std::make_move_iterator(kept_.begin()),
                          std::make_move_iterator(kept_.end()));
  report.lacks_handovers = lacks_some_;
  add_lookalikes(report.handovers, report.thread_stack);
}

}  // namespace gpuharness::debughooks
