#include "tool/replay/values/experiments.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace gpuharness::replay {
namespace {

/// Finds a printed number in altered data, in whichever format it is asked for.
class NumberSearch {
 public:
  explicit NumberSearch(PrintedNumber number) : number_(std::move(number)) {}

  std::vector<std::uint64_t> offsets_in(const std::string& bytes, values::Format format) {
    if (!patterns_.contains(format)) patterns_[format] = BitPattern::of(number_, format);
    const auto& pattern = patterns_[format];
    std::vector<std::uint64_t> offsets;
    for (std::uint64_t at = 0; pattern && at < bytes.size(); at += pattern->width()) {
      if (pattern->matches(bytes.data() + at)) offsets.push_back(at);
    }
    return offsets;
  }

  bool is_in_narrower_format(const std::string& bytes, std::size_t width) {
    using values::Format;
    constexpr std::array formats{Format::uint8, Format::int16, Format::half};
    return std::any_of(formats.begin(), formats.end(), [&](Format format) {
      return values::width_of(format) < width && !offsets_in(bytes, format).empty();
    });
  }

 private:
  PrintedNumber number_;
  std::map<values::Format, std::optional<BitPattern>> patterns_;
};

}  // namespace

std::optional<Operand> same_operand_in(const std::optional<trace::Report>& replay,
                                       const trace::Report& survey, const Operand& operand) {
  if (!replay || !replay->failed || replay->file != survey.file || replay->line != survey.line)
    return std::nullopt;
  for (Operand& other : operands_in(replay->message)) {
    if (other.side == operand.side) return std::move(other);
  }
  return std::nullopt;
}

trace::Alteration Experiments::alteration_at(Spot spot, std::uint64_t length) const {
  const trace::Handover& handover = survey_.handovers[spot.handover];
  return {.step = handover.step,
          .place = {handover.is_copy ? 0 : handover.allocation, spot.position},
          .length = length};
}

/// The altered data may fail other checks first. Unless those are fatal, the check that matters
/// follows them.
std::optional<Operand> Experiments::operand_after(protocol::pass::TraceValue experiment) {
  ++count_;
  experiment.assertion_line = survey_.line;
  const auto replay = run_(std::move(experiment));
  auto first = same_operand_in(replay, survey_, operand_);
  if (!replay || (first && first->context == operand_.context)) return first;
  for (const std::string& message : replay->later_messages) {
    for (Operand& later : operands_in(message)) {
      if (later.side == operand_.side && later.context == operand_.context) return std::move(later);
    }
  }
  return first;
}

Experiments::Outcome Experiments::outcome_of(
    const protocol::pass::TraceValue& experiment, const Candidates& candidates,
    const std::function<std::string(const CandidateRun&)>& altered) {
  const auto seen = operand_after(experiment);
  if (!seen) return {};
  const bool is_same_check = seen->context == operand_.context;
  if (seen->start[0].text == operand_.start[0].text)
    return {.is_unchanged = is_same_check && seen->index == operand_.index};

  Outcome outcome;
  NumberSearch search(seen->start[0]);
  bool is_in_own_format = false;
  for (const CandidateRun& run : candidates) {
    const std::string bytes = altered(run);
    for (const std::uint64_t offset : search.offsets_in(bytes, run.format)) {
      is_in_own_format = true;
      if (is_same_check)
        outcome.printed.push_back(
            {{run.first.handover, run.first.position + offset}, 1, run.format});
    }
    outcome.reads_narrower =
        outcome.reads_narrower || search.is_in_narrower_format(bytes, run.width());
  }
  if (is_in_own_format) outcome.reads_narrower = false;
  // The last digits of a sum of floats may differ from run to run by themselves.
  const values::Number before = operand_.start[0].value;
  const bool only_varies = !operand_.start[0].is_whole &&
                           std::fabs(seen->start[0].value - before) < 1e-4 * std::fabs(before);
  outcome.change = seen->start[0].value - before;
  outcome.is_computed = is_same_check && !is_in_own_format && !only_varies;
  return outcome;
}

Experiments::Outcome Experiments::mark(const Candidates& candidates) {
  protocol::pass::TraceValue experiment{.noise = {count_, operand_.should_be_greater}};
  for (const CandidateRun& run : candidates)
    experiment.alterations.push_back(alteration_at(run.first, run.count * run.width()));
  return outcome_of(experiment, candidates, [&](const CandidateRun& run) {
    const trace::Alteration change = alteration_at(run.first, run.count * run.width());
    return experiment.noise.bytes(change.step, change.place.allocation, change.place.offset,
                                  change.length);
  });
}

Experiments::Outcome Experiments::nudge(const Candidates& candidates) {
  const Spot spot = candidates[0].first;
  const values::Number value = operand_.start[0].value;
  const bool is_too_small =
      operand_.expected ? value < operand_.expected->value : operand_.should_be_greater;
  // Only the lowest byte changes, so that the change fits whichever width the integer has.
  std::string content = survey_.handovers[spot.handover].content;
  const auto lowest = static_cast<unsigned char>(content[spot.position]);
  int step = lowest == 255 || (is_too_small && lowest > 0) ? -1 : 1;
  if (operand_.expected && value + step == operand_.expected->value) step *= 2;
  content[spot.position] = static_cast<char>(lowest + step);

  trace::Alteration change = alteration_at(spot, 1);
  change.bytes = content.substr(spot.position, 1);
  return outcome_of({.alterations = {change}}, candidates, [&](const CandidateRun& run) {
    return content.substr(spot.position, run.width());
  });
}

bool Experiments::repairs(Spot spot, const std::string& bytes) {
  ++count_;
  trace::Alteration change = alteration_at(spot, bytes.size());
  change.bytes = bytes;
  const auto replay = run_({.alterations = {change}});
  if (!replay) return false;
  if (!replay->failed || (replay->file == survey_.file && replay->line > survey_.line)) return true;
  const auto seen = same_operand_in(replay, survey_, operand_);
  return seen && operand_.index && seen->context == operand_.context &&
         seen->index > operand_.index;
}

}  // namespace gpuharness::replay
