// Writes and updates a baseline. Its layout mixes objects on one line with objects on many, which
// the JSON library cannot produce, so the text is put together here.

#include "tool/results/baseline.hpp"

#include <fmt/core.h>

#include "tool/analysis/kernel_metrics.hpp"
#include "tool/analysis/pairing.hpp"
#include "tool/analysis/totals.hpp"
#include "tool/results/json_text.hpp"

namespace gpuharness::results {
namespace {

/// Adds `"key": 3` or `"key": [3, 4]`, if the metric was measured.
void add_baseline_value(os::Strings& members, const analysis::MetricValues& values,
                        const analysis::DiffPolicy& policy) {
  const auto found = values.find(policy.baseline_key);
  if (found == values.end()) return;
  const auto [low, high] = found->second;
  const std::string value = low == high ? std::to_string(low) : fmt::format("[{}, {}]", low, high);
  members.push_back(fmt::format("\"{}\": {}", policy.baseline_key, value));
}

/// Gives `"key": {...}` with one member on each line. `depth` is how deeply the key is nested.
std::string multi_line_object(const std::string& key, const os::Strings& members,
                              std::size_t depth) {
  const std::string new_line = "\n" + std::string(depth * 2, ' ');
  std::string text = json_string(key) + ": {";
  if (!members.empty()) text += new_line + "  " + os::join(members, "," + new_line + "  ");
  return text + new_line + "}";
}

os::Strings baseline_kernel_lines(const analysis::Measures& measures) {
  os::Strings lines;
  for (const auto& [kernel, values] : measures.kernels) {
    os::Strings members;
    for (const auto& metric : analysis::kernel_metrics()) {
      if (metric.diff) add_baseline_value(members, values, *metric.diff);
    }
    lines.push_back(json_string(kernel.name) + ": {" + os::join(members, ", ") + "}");
  }
  return lines;
}

/// The key of a case with a label is its title, so these members say what the title is made of.
os::Strings baseline_identity_members(const analysis::CaseId& id) {
  if (id.label().empty()) return {};
  os::Strings members{"\"case\": " + json_string(id.name)};
  if (!id.variant.folder.empty())
    members.push_back("\"folder\": " + json_string(id.variant.folder));
  os::Strings arguments;
  for (const auto& argument : id.variant.arguments) arguments.push_back(json_string(argument));
  if (!arguments.empty()) members.push_back("\"arguments\": [" + os::join(arguments, ", ") + "]");
  return members;
}

os::Strings baseline_case_members(const analysis::CaseId& id, const analysis::Measures& measures) {
  os::Strings members = baseline_identity_members(id);
  if (!measures.gpu.empty()) members.push_back("\"gpu\": " + json_string(measures.gpu));
  if (measures.cold_l2) members.emplace_back("\"cold_l2\": true");
  if (measures.launches_only) members.emplace_back("\"launches_only\": true");
  for (const auto& total : analysis::compared_totals()) {
    add_baseline_value(members, measures.totals, total.diff);
  }
  if (const auto& times = measures.gpu_ns) {
    members.push_back(
        fmt::format(R"("gpu_ns": {{"median": {}, "quartiles": [{}, {}], "repeats": {}}})",
                    times->median, times->low, times->high, times->repeats));
  }
  if (!measures.kernels.empty()) {
    members.push_back(multi_line_object("kernels", baseline_kernel_lines(measures), 4));
  }
  return members;
}

bool old_time_still_holds(const analysis::Measures& old, const analysis::Measures& next,
                          double tolerance) {
  if (!old.gpu_ns || old.gpu != next.gpu || old.cold_l2 != next.cold_l2) return false;
  if (!next.gpu_ns) return true;
  const auto change = compare_times(*old.gpu_ns, *next.gpu_ns, tolerance);
  return !change || change == analysis::Direction::unclear;
}

}  // namespace

std::string baseline_text(const analysis::RunMeasures& measures) {
  std::map<std::string, os::Strings> cases_by_program;
  for (const auto& [id, of_case] : measures) {
    cases_by_program[id.program].push_back(
        multi_line_object(id.title(), baseline_case_members(id, of_case), 3));
  }
  os::Strings programs;
  for (const auto& [program, cases] : cases_by_program) {
    programs.push_back(multi_line_object(program, cases, 2));
  }
  return fmt::format("{{\n  \"format\": {},\n  {}\n}}\n", baseline_format,
                     multi_line_object("baseline", programs, 1));
}

analysis::RunMeasures updated_baseline(const analysis::RunMeasures& old, analysis::RunMeasures next,
                                       double tolerance) {
  analysis::RunMeasures kept;
  for (const auto& [id, entries] : analysis::pair_cases(old, next)) {
    analysis::Measures& measures = next.at(id);
    for (const analysis::CaseId& entry : entries) {
      const analysis::Measures& in_old = old.at(entry);
      if (measures.measured()) {
        if (old_time_still_holds(in_old, measures, tolerance)) measures.gpu_ns = in_old.gpu_ns;
      } else if (id.gpu.empty() || id.gpu == in_old.gpu) {
        kept[{id.program, id.name, id.variant, entries.size() > 1 ? entry.gpu : id.gpu}] = in_old;
      }
    }
  }
  std::erase_if(next, [](const auto& entry) { return !entry.second.measured(); });
  next.merge(kept);
  return next;
}

}  // namespace gpuharness::results
