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
    message = "inlined at " + profile.place_text(line.caller) + ", " + message;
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

SizedFindings find_divergence(const LineProfile& profile) {
  constexpr std::uint64_t least_instructions = 100'000;
  constexpr std::uint64_t least_splits = 100;
  constexpr double least_idle_share = 0.3;
  SizedFindings found;
  for (const CountedFunction& function : profile.functions) {
    const Counts total = function.total();
    const double idle = idle_share(function);
    if (total.instructions < least_instructions || idle < least_idle_share) continue;
    const CountedLine& line = *std::max_element(
        function.lines.begin(), function.lines.end(), [](const auto& a, const auto& b) {
          return a.counts.divergent_branches < b.counts.divergent_branches;
        });
    const std::uint64_t splits = line.counts.divergent_branches;
    if (splits < least_splits || !is_users_line(profile, line)) continue;
    found.emplace_back(
        static_cast<std::uint64_t>(idle * static_cast<double>(total.instructions)),
        finding_at_line(profile, function, line, "divergence",
                        "this line splits a warp " + grouped_digits(splits) + " times (" +
                            percent_text(ratio_of(splits, total.divergent_branches)) +
                            " of the kernel's splits), and " + percent_text(idle) +
                            " of the threads sit idle in the kernel's " +
                            grouped_digits(total.instructions) + " instructions; " +
                            divergence_remedy));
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
