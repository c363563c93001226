#include "tool/replay/values/element_search.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "tool/replay/values/experiments.hpp"

namespace gpuharness::replay {
namespace {

constexpr unsigned most_experiments = 40;
constexpr std::size_t most_bytes_alone = 16;

Candidates where(Candidates candidates, const auto& keeps) {
  std::erase_if(candidates, [&](const CandidateRun& run) { return !keeps(run); });
  return candidates;
}

/// The middle one of the spots between `low` and `high`, both excluded.
std::optional<Spot> median_between(const Candidates& runs, Spot low, Spot high) {
  std::set<Spot> spots;
  for (const CandidateRun& run : runs) {
    if (low < run.first && run.first < high) spots.insert(run.first);
  }
  if (spots.empty()) return std::nullopt;
  return *std::next(spots.begin(), static_cast<std::ptrdiff_t>(spots.size() / 2));
}

/// A candidate near the middle of those between `low` and `high`, where no run begins any more.
/// The widest formats are tried first, because marking half of a number tells nothing.
std::optional<Spot> middle_of_runs(const Candidates& runs, Spot low, Spot high) {
  std::uint64_t end = low.position;
  for (const CandidateRun& run : runs) {
    if (run.first <= low && low < run.end())
      end = std::max(end, std::min(run.end(), high).position);
  }
  for (std::uint64_t width = 8; width > 0; width /= 2) {
    const Spot middle{low.handover, (low.position + end) / 2 / width * width};
    const bool is_used = std::any_of(runs.begin(), runs.end(),
                                     [&](const auto& run) { return run.width() <= width; });
    if (is_used && low < middle) return middle;
  }
  return std::nullopt;
}

class Search {
 public:
  Search(const RunTrace& run, const trace::Report& survey, const Operand& operand)
      : survey_(survey), operand_(operand), experiments_(run, survey, operand) {}

  ElementSearch run() {
    Candidates candidates = candidates_for(operand_, survey_);
    result_.had_candidates = !candidates.empty();
    auto start = among_lone_integers(candidates);
    // Wide formats go first, because a small number is found in every other byte.
    for (const std::uint64_t width : {4, 2, 1}) {
      if (start || operand_.is_truth_value()) break;
      start = among(where(candidates, [&](const CandidateRun& run) {
        return std::min<std::uint64_t>(run.width(), 4) == width;
      }));
    }
    result_.is_computed = start && is_only_a_term(*start);
    if (start && !result_.is_computed) result_.element = rejected_after(*start);
    if (start && !result_.element) result_.is_inconclusive = true;
    return result_;
  }

 private:
  const std::string& content_at(Spot spot) const {
    return survey_.handovers[spot.handover].content;
  }

  /// Tries the newest candidates, as long as they are integers that came to the host alone, and
  /// removes those that it rules out.
  std::optional<CandidateRun> among_lone_integers(Candidates& candidates) {
    constexpr unsigned most_tries = 4;
    while (!candidates.empty() && operand_.start.size() == 1 && experiments_.count() < most_tries) {
      const std::size_t newest = candidates.back().first.handover;
      const Candidates integers =
          where(candidates_from(candidates, {newest, 0}),
                [](const auto& run) { return !values::is_floating(run.format); });
      if (integers.empty() || content_at({newest, 0}).size() > most_bytes_alone) break;
      const Spot spot = likeliest_spot(integers);
      if (const auto found = try_lone_integer(candidates, spot)) return found;
      candidates = without(candidates, spot);
    }
    return std::nullopt;
  }

  /// The bytes of a small integer are candidates too, and come after the integer itself.
  static Spot likeliest_spot(const Candidates& integers) {
    const auto is_wide = [](const CandidateRun& run) { return run.width() >= 4; };
    const auto wide = std::find_if(integers.begin(), integers.end(), is_wide);
    return (wide != integers.end() ? *wide : integers[0]).first;
  }

  /// Takes out the candidates that begin in the 4 bytes at `spot`, or in as many as its widest has.
  static Candidates without(const Candidates& candidates, Spot spot) {
    std::uint64_t width = 1;
    for (const CandidateRun& run : candidates) {
      if (run.first == spot) width = std::max(width, std::min<std::uint64_t>(run.width(), 4));
    }
    Candidates rest = where(candidates, [&](const auto& run) { return run.first < spot; });
    for (const CandidateRun& run :
         candidates_from(where(candidates, [&](const auto& each) { return each.first >= spot; }),
                         {spot.handover, spot.position + width}))
      rest.push_back(run);
    return rest;
  }

  std::optional<CandidateRun> try_lone_integer(const Candidates& candidates, Spot spot) {
    Candidates here = where(candidates, [&](const auto& run) { return run.first == spot; });
    for (CandidateRun& run : here) run.count = 1;
    if (operand_.is_truth_value()) {
      const std::string opposite(1, operand_.value->value == 0 ? 1 : 0);
      return experiments_.repairs(spot, opposite) ? std::optional(here[0]) : std::nullopt;
    }
    const Experiments::Outcome outcome = experiments_.nudge(here);
    result_.is_inconclusive |= outcome.printed.empty() && !outcome.is_unchanged;
    for (const CandidateRun& run : outcome.printed) {
      if (run.width() == content_at(spot).size()) return run;
    }
    return outcome.printed.empty() ? std::nullopt : std::optional(outcome.printed[0]);
  }

  /// Several candidates may have been given the same mark, so they are marked anew until one stays.
  std::optional<CandidateRun> the_one_of(Candidates printed) {
    while (printed.size() > 1 && experiments_.count() < most_experiments)
      printed = experiments_.mark(printed).printed;
    return printed.size() == 1 ? std::optional(printed[0]) : std::nullopt;
  }

  std::optional<CandidateRun> among(const Candidates& candidates) {
    if (candidates.empty()) return std::nullopt;
    const bool is_common =
        candidates.front().first != candidates.back().first || candidates.front().count > 1;
    for (const Candidates& hinted :
         {candidates_at(candidates, operand_.mentioned), pointed_to(candidates, survey_)}) {
      if (!is_common || hinted.empty()) continue;
      if (auto found = the_one_of(experiments_.mark(hinted).printed)) return found;
    }
    return by_bisection(candidates);
  }

  /// Marks all candidates from some spot on. If that includes correct ones that the test reads
  /// earlier, the test fails on them; if it leaves out the rejected one, nothing changes.
  std::optional<CandidateRun> by_bisection(const Candidates& candidates) {
    const Candidates pointed = pointed_to(candidates, survey_);
    const Candidates counted = candidates_at(candidates, counters_on_stack(survey_));
    const std::size_t newest = candidates.back().first.handover;
    std::optional<Spot> low;
    Spot high{newest + 1, 0};
    std::optional<Spot> from = candidates_from(candidates, {newest, 0})[0].first;
    while (from && experiments_.count() < most_experiments) {
      const Experiments::Outcome outcome = experiments_.mark(candidates_from(candidates, *from));
      if (!outcome.printed.empty()) return the_one_of(outcome.printed);
      if (outcome.reads_narrower) return std::nullopt;
      (outcome.is_unchanged ? high : low.emplace()) = *from;
      if (!low && high == candidates[0].first) return std::nullopt;
      from = low ? std::nullopt : std::optional(candidates[0].first);
      for (const Candidates* hints : {&pointed, &counted, &candidates}) {
        if (!from) from = median_between(*hints, *low, high);
      }
      if (!from) from = middle_of_runs(candidates, *low, high);
    }
    result_.is_inconclusive = true;
    return std::nullopt;
  }

  /// A sum whose other terms are zero has the value of the one term, and follows it when it is
  /// marked. It shows itself by following the zeros too.
  bool is_only_a_term(const CandidateRun& found) {
    if (operand_.start.size() > 1 || operand_.is_truth_value()) return false;
    const std::string& content = content_at(found.first);
    if (found.format == values::Format::int64 && content.size() == 8 &&
        content.ends_with(std::string(4, '\0'))) {
      // These bytes may as well be two 32-bit terms, whose sum then moves by a 32-bit mark.
      const auto change = std::fabs(experiments_.mark({{{found.first.handover, 4}}}).change);
      return change >= 0x1p29 && change < 0x1p32;
    }
    const Candidates zeros = zeros_beside(found, survey_);
    if (zeros.empty()) return false;
    const Experiments::Outcome outcome = experiments_.mark(zeros);
    // If 0 was expected, an earlier check may now fail in the same words.
    return outcome.is_computed || (!outcome.printed.empty() && operand_.start[0].value == 0);
  }

  Element element_at(Spot spot, values::Format format) const {
    const trace::Handover& handover = survey_.handovers[spot.handover];
    return {.place = {handover.allocation, handover.from.address_at(spot.position)},
            .step = handover.step,
            .was_copied = handover.is_copy,
            .is_alone = handover.content.size() <= most_bytes_alone,
            .format = format,
            .bytes = handover.content.substr(spot.position, values::width_of(format)),
            .expected = operand_.expected};
  }

  /// `start` is where the operand begins. An element whose value was not printed is confirmed by
  /// putting it right.
  std::optional<Element> rejected_after(const CandidateRun& start) {
    if (!operand_.index) return by_lookalike(start);
    const Spot spot{start.first.handover, start.first.position + *operand_.index * start.width()};
    if (operand_.value) return element_at(spot, start.format);
    const auto expected =
        operand_.expected ? BitPattern::of(*operand_.expected, start.format) : std::nullopt;
    const std::string accepted =
        expected ? expected->example()
                 : content_at(spot).substr(spot.position - start.width(), start.width());
    if (!experiments_.repairs(spot, accepted)) return std::nullopt;
    return element_at(spot, start.format);
  }

  std::optional<Element> by_lookalike(const CandidateRun& start) {
    const std::string& content = content_at(start.first);
    for (const std::string& other : survey_.handovers[start.first.handover].lookalikes) {
      const std::uint64_t differs =
          std::mismatch(content.begin(), content.end(), other.begin()).first - content.begin();
      const Spot spot{start.first.handover, differs / start.width() * start.width()};
      const bool is_past_printed =
          spot.position >= start.first.position + operand_.start.size() * start.width();
      if (!is_past_printed || spot.position + start.width() > content.size()) continue;
      if (!experiments_.repairs(spot, other.substr(spot.position))) continue;
      Element element = element_at(spot, start.format);
      const std::string text = values::number_text(
          values::read_number(&other[spot.position], start.format), start.format);
      std::string_view unread = text;
      element.expected = take_number(unread);
      return element;
    }
    return std::nullopt;
  }

  const trace::Report& survey_;
  const Operand& operand_;
  Experiments experiments_;
  ElementSearch result_;
};

}  // namespace

ElementSearch find_element(const RunTrace& run, const trace::Report& survey,
                           const Operand& operand) {
  return Search(run, survey, operand).run();
}

}  // namespace gpuharness::replay
