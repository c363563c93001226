#include "tool/replay/values/candidates.hpp"

#include <algorithm>
#include <set>

namespace gpuharness::replay {
namespace {

using values::Format;

constexpr std::size_t most_runs = 200'000;

/// Tests whether memory holds all that was printed of an operand, in one format.
class OperandPattern {
 public:
  static std::optional<OperandPattern> of(const Operand& operand, Format format) {
    OperandPattern pattern;
    const auto add = [&](std::uint64_t index, const PrintedNumber& number) {
      const auto bits = BitPattern::of(number, format);
      if (bits) pattern.parts_.emplace_back(index * bits->width(), *bits);
      return bits.has_value();
    };
    // The rejected value is the rarest, so it is tested first.
    if (operand.value && operand.index && !add(*operand.index, *operand.value)) return std::nullopt;
    for (std::size_t i = 0; i < operand.start.size(); ++i) {
      if (i != operand.index && !add(i, operand.start[i])) return std::nullopt;
    }
    const auto last = std::max<std::uint64_t>(operand.index.value_or(0), operand.start.size() - 1);
    pattern.bytes_ = (last + 1) * values::width_of(format);
    return pattern;
  }

  std::uint64_t bytes() const { return bytes_; }
  bool matches(const char* start) const {
    return std::all_of(parts_.begin(), parts_.end(),
                       [&](const auto& part) { return part.second.matches(start + part.first); });
  }

 private:
  std::vector<std::pair<std::uint64_t, BitPattern>> parts_;
  std::uint64_t bytes_ = 0;
};

void add_matches(const OperandPattern& pattern, Format format, std::size_t handover,
                 const std::string& content, Candidates& found) {
  const std::uint64_t width = values::width_of(format);
  for (std::uint64_t at = 0; at + pattern.bytes() <= content.size(); at += width) {
    if (!pattern.matches(content.data() + at)) continue;
    if (!found.empty() && found.back().end() == Spot{handover, at}) {
      ++found.back().count;
    } else if (found.size() < most_runs) {
      found.push_back({{handover, at}, 1, format});
    } else {
      return;
    }
  }
}

template <class Word>
std::set<Word> words_on_stack(const protocol::trace::Report& survey) {
  std::vector<Word> words(survey.thread_stack.size() / sizeof(Word));
  survey.thread_stack.copy(reinterpret_cast<char*>(words.data()), words.size() * sizeof(Word));
  return {words.begin(), words.end()};
}

}  // namespace

Candidates candidates_for(const Operand& operand, const protocol::trace::Report& survey) {
  Candidates all;
  for (const Format format : {Format::int32, Format::float32, Format::int64, Format::float64,
                              Format::int16, Format::half, Format::bfloat16, Format::uint8}) {
    const auto pattern = OperandPattern::of(operand, format);
    Candidates found;
    for (std::size_t i = survey.handovers.size(); pattern && i-- > 0;)
      add_matches(*pattern, format, i, survey.handovers[i].content, found);
    all.insert(all.end(), found.begin(), found.end());
  }
  std::stable_sort(all.begin(), all.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  return all;
}

Candidates zeros_beside(const CandidateRun& element, const protocol::trace::Report& survey) {
  const auto zero =
      OperandPattern::of({.start = {PrintedNumber{.is_whole = true}}}, element.format);
  Candidates zeros;
  add_matches(*zero, element.format, element.first.handover,
              survey.handovers[element.first.handover].content, zeros);
  Candidates others = candidates_from(zeros, element.end());
  for (CandidateRun run : zeros) {
    if (run.first >= element.first) break;
    run.count = std::min(run.count, (element.first.position - run.first.position) / run.width());
    others.push_back(run);
  }
  return others;
}

Candidates candidates_from(const Candidates& candidates, Spot from) {
  Candidates rest;
  for (CandidateRun run : candidates) {
    if (run.end() <= from) continue;
    if (run.first < from) {
      const auto skipped = (from.position - run.first.position + run.width() - 1) / run.width();
      run.first.position += skipped * run.width();
      run.count -= skipped;
    }
    if (run.count > 0) rest.push_back(run);
  }
  return rest;
}

Candidates candidates_at(const Candidates& candidates, const std::vector<std::uint64_t>& indices) {
  const std::set<std::uint64_t> sorted(indices.begin(), indices.end());
  Candidates chosen;
  for (const CandidateRun& run : candidates) {
    const std::uint64_t first = run.first.position / run.width();
    for (auto at = sorted.lower_bound(first); at != sorted.end() && *at < first + run.count; ++at)
      chosen.push_back({{run.first.handover, *at * run.width()}, 1, run.format});
  }
  return chosen;
}

Candidates pointed_to(const Candidates& candidates, const protocol::trace::Report& survey) {
  const auto pointers = words_on_stack<std::uint64_t>(survey);
  Candidates chosen;
  for (const CandidateRun& run : candidates) {
    const values::Region& host = survey.handovers[run.first.handover].to;
    const std::uint64_t last = host.address_at(run.end().position - 1);
    for (auto at = pointers.lower_bound(host.address_at(run.first.position));
         at != pointers.end() && *at <= last; ++at) {
      const auto position = host.position_of(*at);
      // The start of a buffer is pointed to whichever element was read.
      if (position && *position != 0 && *position % run.width() == 0)
        chosen.push_back({{run.first.handover, *position}, 1, run.format});
    }
  }
  return chosen;
}

std::vector<std::uint64_t> counters_on_stack(const protocol::trace::Report& survey) {
  constexpr std::uint32_t least = 32;  // Any stack is full of smaller numbers.
  const auto words = words_on_stack<std::uint32_t>(survey);
  return {words.lower_bound(least), words.end()};
}

}  // namespace gpuharness::replay
