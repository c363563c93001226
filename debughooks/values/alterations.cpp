#include "debughooks/values/alterations.hpp"

namespace gpuharness::debughooks {
namespace {

struct AlteredBuffer {
  values::Region region;
  bool is_on_host = true;

  void write(std::uint64_t position, const std::string& bytes) const {
    region.for_each_piece(position, bytes.size(), [&](auto address, auto at, auto length) {
      const auto piece = std::string_view(bytes).substr(at - position, length);
      if (!is_on_host) return ProgramMemory::write(address, piece);
      piece.copy(reinterpret_cast<char*>(address), length);  // NOLINT(performance-no-int-to-ptr)
    });
  }
};

}  // namespace

Alterations::Alterations(const ProgramMemory& memory, const protocol::pass::TraceValue& request)
    : memory_(memory), noise_(request.noise) {
  for (const auto& change : request.alterations) due_[{change.when, change.step}].push_back(change);
}

void Alterations::apply(trace::Alteration::When when, const Step& step) const {
  const auto due = due_.find({when, step.number});
  if (due == due_.end() || !memory_.wait()) return;
  std::map<std::uint64_t, AlteredBuffer> by_allocation;
  for (const auto& [address, block] : memory_.allocations().live()) {
    by_allocation[block.ordinal] = {{address, block.bytes},
                                    block.kind != journal::MemoryKind::device};
  }
  if (step.copy != nullptr && memory_.is_download(*step.copy)) by_allocation[0] = {step.copy->to};
  for (const auto& [ignored, number, place, length, bytes] : due->second) {
    by_allocation[place.allocation].write(
        place.offset,
        bytes.empty() ? noise_.bytes(number, place.allocation, place.offset, length) : bytes);
  }
}

}  // namespace gpuharness::debughooks
