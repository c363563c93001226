#include "tool/results/compact_measures.hpp"

#include "tool/results/compact_bytes.hpp"

namespace gpuharness::results::compact {

GPUHARNESS_COMPACT(analysis::KernelId, name)
GPUHARNESS_COMPACT(analysis::Variant, folder, arguments)
GPUHARNESS_COMPACT(analysis::ValueRange, low, high)
GPUHARNESS_COMPACT(analysis::Times, repeats, low, median, high)
GPUHARNESS_COMPACT(analysis::WorkOfLine, values, file, line)
GPUHARNESS_COMPACT(analysis::KernelWork, values, code_hash, waits, lines)
GPUHARNESS_COMPACT(analysis::KernelTime, median_ns, code_hash)
GPUHARNESS_COMPACT(analysis::Measures, why_unmeasured, went_wrong, gpu, totals, kernels, gpu_ns,
                   kernel_times, work, peak_factor, cold_l2, launches_only, recorded)

}  // namespace gpuharness::results::compact

namespace gpuharness::results {
namespace {

analysis::Measures expand_measures(const std::string& bytes) {
  analysis::Measures measures;
  compact::Reader read(bytes);
  read(measures);
  return measures;
}

}  // namespace

CompactMeasures::CompactMeasures(const analysis::RunMeasures& run) {
  for (const auto& [id, measures] : run) add(id, measures);
}

bool CompactMeasures::add(analysis::CaseId id, const analysis::Measures& measures) {
  compact::Writer write;
  write(measures);
  return bytes_by_case_.try_emplace(std::move(id), write.bytes()).second;
}

void CompactMeasures::for_each(
    const std::function<void(const analysis::CaseId&, const analysis::Measures&)>& visit) const {
  for (const auto& [id, bytes] : bytes_by_case_) visit(id, expand_measures(bytes));
}

std::vector<analysis::CaseName> CompactMeasures::names() const {
  std::vector<analysis::CaseName> names;
  names.reserve(size());
  for (const auto& [id, bytes] : bytes_by_case_) names.emplace_back(id.program, id.name);
  return names;
}

analysis::RunMeasures CompactMeasures::measures(analysis::CaseName first,
                                                analysis::CaseName last) const {
  analysis::RunMeasures part;
  auto next = bytes_by_case_.lower_bound({std::string(first.first), std::string(first.second)});
  for (; next != bytes_by_case_.end(); ++next) {
    const auto& [id, bytes] = *next;
    if (analysis::CaseName(id.program, id.name) > last) break;
    part.emplace_hint(part.end(), id, expand_measures(bytes));
  }
  return part;
}

}  // namespace gpuharness::results
