#include "tool/analysis/comparison.hpp"

#include <algorithm>
#include <set>

#include "tool/analysis/case_comparison.hpp"
#include "tool/analysis/pairing.hpp"

namespace gpuharness::analysis {
namespace {

/// A case on a GPU model that the base lacks has regressed only if it has against every model.
const CaseId& most_lenient_entry(const std::vector<CaseId>& entries, const RunMeasures& base,
                                 const Measures& next, double tolerance,
                                 const Allowances& allowances) {
  if (entries.size() == 1) return entries[0];
  for (const CaseId& entry : entries) {
    Comparison trial;
    compare_case(entry, base.at(entry), next, tolerance, allowances, trial);
    if (trial.compared > 0 && trial.cases_with(Direction::worse) == 0) return entry;
  }
  const auto measured = std::find_if(entries.begin(), entries.end(),
                                     [&](const CaseId& id) { return base.at(id).measured(); });
  return measured != entries.end() ? *measured : entries[0];
}

/// The names in `base` and `next` must follow those that `comparison` already covers.
void compare_part(const RunMeasures& base, const RunMeasures& next, double tolerance,
                  const Allowances& allowances, Comparison& comparison) {
  const Pairing pairing = pair_cases(base, next);
  std::map<CaseId, std::set<Variant>> variants_by_entry;
  for (const auto& [id, entries] : pairing) {
    for (const CaseId& entry : entries) variants_by_entry[entry].insert(id.variant);
  }
  for (const auto& [id, measures] : next) {
    const auto paired = pairing.find(id);
    if (paired == pairing.end()) {
      comparison.added.push_back(id);
      continue;
    }
    const CaseId& entry = most_lenient_entry(paired->second, base, measures, tolerance, allowances);
    if (entry != id) comparison.other_entries[id] = entry;
    if (variants_by_entry.at(entry).size() > 1) comparison.sharing_an_entry.push_back(id);
    compare_case(id, base.at(entry), measures, tolerance, allowances, comparison);
  }
  for (const auto& [id, measures] : base) {
    if (!variants_by_entry.contains(id)) comparison.missing.push_back(id);
  }
  std::erase_if(comparison.idle_allowances, [&](const Allowance& each) {
    return each.names_any_of(base) || each.names_any_of(next);
  });
}

}  // namespace

std::size_t Comparison::cases_with(Direction direction) const {
  return std::count_if(changed.begin(), changed.end(), [&](const auto& entry) {
    return std::any_of(entry.second.begin(), entry.second.end(),
                       [&](const Change& change) { return change.direction == direction; });
  });
}

std::optional<CaseId> Comparison::entry_in_base(const CaseId& id) const {
  if (std::binary_search(added.begin(), added.end(), id)) return std::nullopt;
  const auto other = other_entries.find(id);
  return other != other_entries.end() ? other->second : id;
}

Comparison compare(const RunMeasures& base, const RunMeasures& next, double tolerance,
                   const Allowances& allowances) {
  Comparison comparison{.idle_allowances = allowances};
  compare_part(base, next, tolerance, allowances, comparison);
  return comparison;
}

Comparison compare(const MeasureSource& base, const MeasureSource& next, double tolerance,
                   const Allowances& allowances) {
  Comparison comparison{.idle_allowances = allowances};
  for_each_part(base, next, [&](const RunMeasures& of_base, const RunMeasures& of_next) {
    compare_part(of_base, of_next, tolerance, allowances, comparison);
  });
  return comparison;
}

void add_failures_outside_cases(const std::set<CaseId>& base, const std::set<CaseId>& next,
                                Comparison& comparison) {
  for (const CaseId& id : next) {
    const auto is_same = [&](const CaseId& old) {
      return old.program == id.program && old.name == id.name;
    };
    if (std::any_of(base.begin(), base.end(), is_same)) {
      comparison.not_compared[id] = "it did not pass";
    } else {
      ++comparison.compared;
      comparison.changed[id] = {Change{Change::Kind::verdict, Direction::worse}};
    }
  }
}

}  // namespace gpuharness::analysis
