#include "tool/analysis/allowance.hpp"

#include <algorithm>

#include "common/settings/helper_kernels.hpp"
#include "common/settings/wildcards.hpp"
#include "tool/analysis/kernel_metrics.hpp"
#include "tool/analysis/kernel_names.hpp"
#include "tool/analysis/kernel_work.hpp"
#include "tool/analysis/totals.hpp"

namespace gpuharness::analysis {
namespace {

constexpr const char* time_figure_key = "gpu_ns";

bool names_case(const std::string& pattern, const CaseId& id) {
  return settings::matches_wildcards(pattern, id.name) ||
         settings::matches_wildcards(pattern, id.title()) ||
         (pattern.find(':') != std::string::npos &&
          settings::matches_wildcards(pattern, id.program + ":" + id.name));
}

bool names_kernel(const std::string& pattern, const KernelId& kernel) {
  return pattern == "#" + kernel_id(kernel.name) ||
         settings::matches_kernel_pattern({pattern}, kernel.name);
}

}  // namespace

bool Allowance::excuses(const CaseId& id, const Change& change) const {
  if (change.kind == Change::Kind::verdict) return false;
  const char* key = change.policy != nullptr ? change.policy->baseline_key : time_figure_key;
  if (!figure.empty() && figure != key) return false;
  if (!case_pattern.empty() && !names_case(case_pattern, id)) return false;
  if (!kernel_pattern.empty() && !(change.kernel && names_kernel(kernel_pattern, *change.kernel)))
    return false;
  return ignores || change.size() <= amount ||
         static_cast<double>(change.size()) * 100 <= percent * static_cast<double>(change.before);
}

bool Allowance::names_any_of(const RunMeasures& run) const {
  const auto is_named = [&](const auto& entry) {
    return names_kernel(kernel_pattern, entry.first);
  };
  return std::any_of(run.begin(), run.end(), [&](const auto& entry) {
    const auto& [id, measures] = entry;
    if (!case_pattern.empty() && !names_case(case_pattern, id)) return false;
    return kernel_pattern.empty() ||
           std::any_of(measures.kernels.begin(), measures.kernels.end(), is_named) ||
           (measures.work && std::any_of(measures.work->begin(), measures.work->end(), is_named));
  });
}

os::Strings figure_keys() {
  os::Strings keys{time_figure_key};
  for (const auto& total : compared_totals()) keys.emplace_back(total.diff.baseline_key);
  for (const auto& metric : kernel_metrics()) {
    if (metric.diff) keys.emplace_back(metric.diff->baseline_key);
  }
  for (const auto& figure : work_figures()) keys.emplace_back(figure.policy.baseline_key);
  return keys;
}

}  // namespace gpuharness::analysis
