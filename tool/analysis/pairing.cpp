#include "tool/analysis/pairing.hpp"

#include <algorithm>
#include <optional>
#include <tuple>

#include "tool/analysis/variants.hpp"

namespace gpuharness::analysis {
namespace {

using MeasuredCase = RunMeasures::value_type;
using Namesakes = std::vector<const MeasuredCase*>;

Namesakes namesakes_in(const RunMeasures& run, const CaseId& id) {
  Namesakes found;
  for (auto each = run.lower_bound({id.program, id.name});
       each != run.end() && each->first.program == id.program && each->first.name == id.name;
       ++each) {
    found.push_back(&*each);
  }
  return found;
}

/// Of the short variants in `candidates` that describe `target`, gives the one that says most.
std::optional<Variant> closest_variant(const Namesakes& candidates, const MeasuredCase& target) {
  const auto closeness = [&](const Variant& variant) {
    return std::tuple(variant == target.first.variant, variant.folder.size(),
                      variant.arguments.size());
  };
  std::optional<Variant> closest;
  for (const MeasuredCase* candidate : candidates) {
    const Variant& variant = candidate->first.variant;
    if (!describes(variant, target.second.recorded)) continue;
    if (!closest || closeness(variant) > closeness(*closest)) closest = variant;
  }
  return closest;
}

/// One entry for each GPU model is in `entries`.
std::vector<CaseId> entries_for_gpu(const Namesakes& entries, const std::string& gpu) {
  std::vector<CaseId> all;
  for (const MeasuredCase* entry : entries) {
    if (entry->second.gpu == gpu) return {entry->first};
    all.push_back(entry->first);
  }
  return all;
}

void pair_namesakes(const Namesakes& base, const Namesakes& next, Pairing& pairing) {
  std::map<Variant, Namesakes> base_by_variant;
  for (const MeasuredCase* entry : base) base_by_variant[entry->first.variant].push_back(entry);
  std::map<Variant, Namesakes> claimants;
  for (const MeasuredCase* entry : next) {
    if (const auto variant = closest_variant(base, *entry)) claimants[*variant].push_back(entry);
  }
  for (const auto& [variant, cases] : claimants) {
    // If the base shows which of several variants it ran, then the others are new.
    const Namesakes& entries = base_by_variant.at(variant);
    const auto ran = closest_variant(cases, *entries[0]);
    for (const MeasuredCase* entry : cases) {
      if (ran && entry->first.variant != *ran) continue;
      pairing[entry->first] = entries_for_gpu(entries, entry->second.gpu);
    }
  }
}

}  // namespace

Pairing pair_cases(const RunMeasures& base, const RunMeasures& next) {
  Pairing pairing;
  for (auto first = next.begin(); first != next.end();) {
    const Namesakes group = namesakes_in(next, first->first);
    pair_namesakes(namesakes_in(base, first->first), group, pairing);
    std::advance(first, group.size());
  }
  return pairing;
}

}  // namespace gpuharness::analysis
