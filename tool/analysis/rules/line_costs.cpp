// The rules that need GPUHARNESS_DETAIL=lines: `uncoalesced`, `bank-conflicts` and `divergence`.

#include <algorithm>

#include "common/os/library_code.hpp"
#include "tool/analysis/line_waste.hpp"
#include "tool/analysis/rule_check.hpp"

namespace gpuharness::analysis {
namespace {

using journal::Counts;

/// A finding, and the size of its waste in the unit of its rule.
using SizedFindings = std::vector<std::pair<std::uint64_t, Finding>>;

Finding finding_at_line(const LineProfile& profile, const CountedFunction& function,
                        const CountedLine& line, const char* rule, std::string message) {
  if (line.caller.line != 0)
    message = "inlined chiefly at " + profile.place_text(line.caller) + ", " + message;
  return {.rule = rule,
          .message = std::move(message),
          .kernel = function.name,
          .file = profile.files[line.place.file],
          .line = line.place.line};
}

/// The user cannot change a line of the toolkit.
bool is_users_line(const LineProfile& profile, const CountedLine& line) {
  return line.place.line != 0 && !os::is_library_header(profile.files[line.place.file]);
}

struct MemoryRule {
  const char* name;
  std::uint64_t Counts::*actual;
  std::uint64_t Counts::*ideal;
  std::optional<std::string> (*describe)(const Counts&, double);
};

SizedFindings find_excess(const LineProfile& profile, const MemoryRule& rule) {
  constexpr double least_factor = 1.9;
  constexpr std::uint64_t least_excess = 10'000;
  constexpr double least_share_of_kernel = 0.2;
  SizedFindings found;
  for (const CountedFunction& function : profile.functions) {
    const std::uint64_t of_kernel = function.total().*rule.actual;
    for (const CountedLine& line : function.lines) {
      const auto text = rule.describe(line.counts, least_factor);
      if (!text || !is_users_line(profile, line)) continue;
      const std::uint64_t excess = line.counts.*rule.actual - line.counts.*rule.ideal;
      const double share = ratio_of(excess, of_kernel);
      if (excess < least_excess || share < least_share_of_kernel) continue;
      found.emplace_back(excess,
                         finding_at_line(profile, function, line, rule.name,
                                         "this line wastes " + percent_text(share) +
                                             " of the kernel's accesses: it takes " + *text));
    }
  }
  return found;
}

double idle_threads(const Counts& line, double full_warp) {
  return full_warp * static_cast<double>(line.instructions) - static_cast<double>(line.threads);
}

/// The nearest line at or above `place` that splits warps, among those inlined through `caller`.
const CountedLine* split_before(const std::vector<const CountedLine*>& splits, Place place,
                                Place caller) {
  const CountedLine* nearest = nullptr;
  for (const CountedLine* split : splits) {
    if (split->caller != caller || split->place.file != place.file || split->place > place)
      continue;
    if (nearest == nullptr || split->place > nearest->place) nearest = split;
  }
  return nearest;
}

/// The branch that splits most often need not be the costly one, so each line's idle threads are
/// charged to the split before it. Gives null if no line splits often enough.
const CountedLine* costliest_split(const CountedFunction& function, double full_warp) {
  constexpr std::uint64_t least_splits = 100;
  std::vector<const CountedLine*> splits;
  for (const CountedLine& line : function.lines) {
    if (line.counts.divergent_branches >= least_splits) splits.push_back(&line);
  }
  if (splits.empty()) return nullptr;
  std::map<const CountedLine*, double> idle;
  for (const CountedLine& line : function.lines) {
    const CountedLine* split = split_before(splits, line.place, line.caller);
    idle[split != nullptr ? split : split_before(splits, line.caller, {})] +=
        idle_threads(line.counts, full_warp);
  }
  return *std::max_element(splits.begin(), splits.end(), [&](const auto* a, const auto* b) {
    return std::pair(idle[a], a->counts.divergent_branches) <
           std::pair(idle[b], b->counts.divergent_branches);
  });
}

SizedFindings find_divergence(const LineProfile& profile) {
  constexpr std::uint64_t least_instructions = 100'000;
  constexpr double least_idle_share = 0.3;
  SizedFindings found;
  for (const CountedFunction& function : profile.functions) {
    const Counts total = function.total();
    const double idle = idle_share(function);
    if (total.instructions < least_instructions || idle < least_idle_share) continue;
    const double full_warp = fullest_warp(function);
    const CountedLine* split = costliest_split(function, full_warp);
    if (split == nullptr || !is_users_line(profile, *split)) continue;
    const CountedLine& idlest = *std::max_element(
        function.lines.begin(), function.lines.end(), [&](const auto& a, const auto& b) {
          return idle_threads(a.counts, full_warp) < idle_threads(b.counts, full_warp);
        });
    found.emplace_back(
        static_cast<std::uint64_t>(idle * static_cast<double>(total.instructions)),
        finding_at_line(profile, function, *split, "divergence",
                        "this line splits a warp " +
                            grouped_digits(split->counts.divergent_branches) + " times, and " +
                            percent_text(idle) + " of the threads sit idle in the kernel's " +
                            grouped_digits(total.instructions) + " instructions, most at " +
                            profile.place_text(idlest.place) + "; " + divergence_remedy));
  }
  return found;
}

/// Keeps the largest few, and only one for a line that several instantiations share.
void add_largest(SizedFindings found, Findings& findings) {
  constexpr std::size_t most_of_rule = 3;
  std::stable_sort(found.begin(), found.end(),
                   [](const auto& a, const auto& b) { return a.first > b.first; });
  std::set<std::string> places;
  for (auto& [size, finding] : found) {
    if (places.size() < most_of_rule && places.insert(finding.place()).second)
      findings.push_back(std::move(finding));
  }
}

Findings find_costly_lines(const journal::Scope& scope, const journal::Names& names) {
  const LineProfile profile = line_profile(scope, names);
  Findings findings;
  for (const MemoryRule& rule :
       {MemoryRule{"uncoalesced", &Counts::sectors, &Counts::ideal_sectors, uncoalesced_text},
        MemoryRule{"bank-conflicts", &Counts::wavefronts, &Counts::ideal_wavefronts,
                   bank_conflict_text}})
    add_largest(find_excess(profile, rule), findings);
  add_largest(find_divergence(profile), findings);
  return findings;
}

const RegisterCheck line_costs_check({.order = 130,
                                      .rules = {"uncoalesced", "bank-conflicts", "divergence"},
                                      .find = find_costly_lines});

}  // namespace
}  // namespace gpuharness::analysis
