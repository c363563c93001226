#include "tool/analysis/measure_source.hpp"

#include <algorithm>

namespace gpuharness::analysis {

void for_each_part(const MeasureSource& base, const MeasureSource& next, const PartVisitor& visit) {
  constexpr std::size_t names_in_part = 500;
  std::vector<CaseName> names;
  std::ranges::set_union(base.names(), next.names(), std::back_inserter(names));
  names.erase(std::unique(names.begin(), names.end()), names.end());
  for (std::size_t first = 0; first < names.size(); first += names_in_part) {
    const CaseName& last = names[std::min(first + names_in_part, names.size()) - 1];
    visit(base.measures(names[first], last), next.measures(names[first], last));
  }
}

}  // namespace gpuharness::analysis
