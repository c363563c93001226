#pragma once

#include <compare>
#include <vector>

#include "common/protocol/value_passes.hpp"
#include "tool/replay/values/operands.hpp"

/// Finds the places in the data that the host received at which an operand may begin.
namespace gpuharness::replay {

/// A byte of one of a report's handovers. The order is the one in which a test is likely to read.
struct Spot {
  std::size_t handover = 0;
  std::uint64_t position = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): a false alarm on defaulted comparisons.
  std::strong_ordering operator<=>(const Spot&) const = default;
};

/// Candidates of one format that lie side by side.
struct CandidateRun {
  Spot first;
  std::uint64_t count = 1;
  values::Format format = values::Format::int32;

  std::uint64_t width() const { return values::width_of(format); }
  Spot end() const { return {first.handover, first.position + count * width()}; }
};

using Candidates = std::vector<CandidateRun>;

/// The runs are sorted by their first spots. If there are very many, the oldest are left out.
Candidates candidates_for(const Operand& operand, const protocol::trace::Report& survey);

/// The other elements of the same handover and format that are 0.
Candidates zeros_beside(const CandidateRun& element, const protocol::trace::Report& survey);

/// The candidates at `from` and after it.
Candidates candidates_from(const Candidates& candidates, Spot from);

/// The candidates whose index in their handover is among `indices`, each as a run of its own.
Candidates candidates_at(const Candidates& candidates, const std::vector<std::uint64_t>& indices);

/// The candidates to which a word on the failing thread's stack points.
Candidates pointed_to(const Candidates& candidates, const protocol::trace::Report& survey);

/// The numbers on that stack that may be the counter of a long loop.
std::vector<std::uint64_t> counters_on_stack(const protocol::trace::Report& survey);

}  // namespace gpuharness::replay
