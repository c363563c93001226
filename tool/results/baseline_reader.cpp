// Reads a baseline. People edit these files, so a misspelt key is an error and not a lost check.

#include <algorithm>
#include <set>

#include "common/protocol/secrets.hpp"
#include "common/settings/spelling.hpp"
#include "tool/analysis/kernel_metrics.hpp"
#include "tool/analysis/kernel_work.hpp"
#include "tool/analysis/totals.hpp"
#include "tool/results/baseline.hpp"
#include "tool/results/baseline_object.hpp"

namespace gpuharness::results {
namespace {

analysis::MetricValues read_baseline_kernel(const BaselineObject& kernel) {
  std::set<std::string> keys{"time_ns", "code"};
  for (const auto& metric : analysis::kernel_metrics()) {
    if (metric.diff) keys.insert(metric.diff->baseline_key);
  }
  kernel.allow_only(keys);

  analysis::MetricValues values;
  for (const auto& metric : analysis::kernel_metrics()) {
    if (!metric.diff) continue;
    const char* key = metric.diff->baseline_key;
    const bool required = std::string_view(metric.name) == analysis::kernel_metric::count;
    if (required || kernel.has(key)) values[key] = kernel.range(key);
  }
  return values;
}

/// Kernels in the anonymous namespaces of different files have different symbols but one name, and
/// a run measures them together.
void add_baseline_kernel(const analysis::MetricValues& kernel, analysis::MetricValues& all) {
  for (const auto& metric : analysis::kernel_metrics()) {
    const auto found = metric.diff ? kernel.find(metric.diff->baseline_key) : kernel.end();
    if (found == kernel.end()) continue;
    auto& [low, high] = all[found->first];
    const bool is_sum = metric.aggregate == analysis::Aggregate::sum;
    low = is_sum ? low + found->second.low : std::max(low, found->second.low);
    high = is_sum ? high + found->second.high : std::max(high, found->second.high);
  }
}

analysis::MetricValues read_work_values(const BaselineObject& object,
                                        std::set<std::string> other_keys) {
  analysis::MetricValues values;
  for (const auto& figure : analysis::work_figures()) {
    const char* key = figure.policy.baseline_key;
    other_keys.insert(key);
    if (object.has(key)) values[key] = object.range(key);
  }
  object.allow_only(other_keys);
  return values;
}

analysis::KernelWork read_baseline_work(const BaselineObject& kernel) {
  analysis::KernelWork work{read_work_values(kernel, {"code", "waits", "lines"}),
                            kernel.count("code"), kernel.count("waits")};
  if (work.values.empty()) kernel.reject("instructions", "there");
  if (!kernel.has("lines")) return work;
  const BaselineObject lines = kernel.child("lines");
  for (const auto& [key, line] : lines.members())
    work.lines[key] = {read_work_values(lines.child(key, line), {})};
  return work;
}

/// A kernel of a graph has work but no launches, and the user may delete a kernel's work. Both at
/// once, with nearly the same name, are a typo.
void refuse_misspelt_kernel(const BaselineObject& object,
                            const std::map<analysis::KernelId, analysis::MetricValues>& launched,
                            const analysis::WorkByKernel& work) {
  os::Strings without_work;
  for (const auto& [kernel, values] : launched) {
    if (!work.contains(kernel)) without_work.push_back(kernel.name);
  }
  for (const auto& [kernel, values] : work) {
    if (launched.contains(kernel)) continue;
    if (const auto meant = settings::closest_spelling(kernel.name, without_work))
      object.reject(kernel.name, "spelt " + json_string(os::shorten(*meant, 200)));
  }
}

analysis::Allowance read_allowance(const BaselineObject& entry, bool ignores) {
  std::set<std::string> keys{"case", "kernel", "figure"};
  if (!ignores) keys.insert({"percent", "amount"});
  entry.allow_only(keys);
  analysis::Allowance allowance{entry.text("case"),          entry.text("kernel"),
                                entry.text("figure"),        ignores,
                                entry.percentage("percent"), entry.count("amount")};
  const os::Strings figures = analysis::figure_keys();
  if (entry.has("figure") &&
      std::find(figures.begin(), figures.end(), allowance.figure) == figures.end())
    entry.reject("figure", "one of: " + os::join(figures, ", "));
  if (!ignores && !entry.has("percent") && !entry.has("amount"))
    entry.reject("percent", "there, or \"amount\"");
  const bool names_nothing =
      (allowance.case_pattern + allowance.kernel_pattern + allowance.figure).empty();
  if (ignores && names_nothing) entry.reject("case", "there, or \"kernel\" or \"figure\"");
  return allowance;
}

/// Release 0.1.0 passed over any other member at the top, so only a near miss is an error.
analysis::Allowances read_allowances(const BaselineObject& file) {
  const os::Strings names{"tolerances", "ignore"};
  for (const auto& [key, value] : file.members()) {
    const auto meant = settings::closest_spelling(key, names);
    if (meant && *meant != key) file.reject(key, "spelt " + json_string(*meant));
  }
  analysis::Allowances allowances;
  for (const std::string& name : names) {
    for (const BaselineObject& entry : file.list(name))
      allowances.push_back(read_allowance(entry, name == "ignore"));
  }
  return allowances;
}

analysis::Times read_baseline_times(const BaselineObject& times) {
  times.allow_only({"median", "quartiles", "repeats"});
  const auto [low, high] = times.range("quartiles");
  const std::uint64_t median = times.range("median").low;
  if (median < low || median > high) times.reject("median", "between the quartiles");
  return {times.range("repeats").low, low, median, high};
}

analysis::Measures read_baseline_case(const BaselineObject& entry) {
  std::set<std::string> keys{"case",          "folder", "arguments", "gpu", "cold_l2",
                             "launches_only", "gpu_ns", "kernels",   "work"};
  for (const auto& total : analysis::compared_totals()) keys.insert(total.diff.baseline_key);
  entry.allow_only(keys);

  analysis::Measures measures{.gpu = entry.text("gpu"),
                              .cold_l2 = entry.flag("cold_l2"),
                              .launches_only = entry.flag("launches_only")};
  for (const auto& total : analysis::compared_totals()) {
    const char* key = total.diff.baseline_key;
    if (entry.has(key)) measures.totals[key] = entry.range(key);
  }
  if (entry.has("kernels")) {
    const BaselineObject kernels = entry.child("kernels");
    for (const auto& [name, kernel] : kernels.members()) {
      // Release 0.1.0 wrote very long names mangled.
      const analysis::KernelId id{os::demangle(name)};
      const BaselineObject figures = kernels.child(name, kernel);
      add_baseline_kernel(read_baseline_kernel(figures), measures.kernels[id]);
      if (figures.has("time_ns"))
        measures.kernel_times[id] = {figures.count("time_ns"), figures.count("code")};
    }
  }
  if (entry.has("work")) {
    const BaselineObject kernels = entry.child("work");
    analysis::WorkByKernel& work = measures.work.emplace();
    for (const auto& [name, kernel] : kernels.members())
      work[{name}] = read_baseline_work(kernels.child(name, kernel));
    refuse_misspelt_kernel(kernels, measures.kernels, work);
  }
  if (entry.has("gpu_ns")) measures.gpu_ns = read_baseline_times(entry.child("gpu_ns"));
  return measures;
}

analysis::CaseId read_baseline_id(const std::string& program, const std::string& key,
                                  const BaselineObject& entry) {
  analysis::CaseId id{program,
                      entry.has("case") ? entry.text("case") : key,
                      {entry.text("folder"), entry.texts("arguments")}};
  // The key goes on to name the GPU model if the case has an entry for each model.
  if (key != id.title() && entry.has("case")) id.gpu = entry.text("gpu");
  return id;
}

void add_baseline_case(const std::string& program, const std::string& key, const Json& value,
                       CompactMeasures& run) {
  const Json no_members = Json::object();
  const BaselineObject cases = BaselineObject(no_members, "baseline").child(program, no_members);
  const BaselineObject entry = cases.child(key, value);
  analysis::CaseId id = read_baseline_id(program, key, entry);
  analysis::Measures measures = read_baseline_case(entry);
  measures.recorded = id.variant;
  // Release 0.1.0 may have written one command twice, with different secrets in its name.
  id.name = protocol::case_name_without_secrets(program, id.name);
  const bool may_repeat = id.name.find(protocol::withheld_mark) != std::string::npos;
  if (!run.add(std::move(id), measures) && !may_repeat)
    cases.reject(key, "the only entry for its case");
}

}  // namespace

Baseline read_baseline(const os::Path& file) {
  Baseline baseline;
  // A fault in an entry waits until the file is known to be whole, and of a format that is known.
  std::exception_ptr fault;
  const MemberTaker take_case = [&](std::span<const std::string_view> keys, const Json& value) {
    if (keys.size() != 3 || keys[0] != "baseline") return false;
    try {
      if (!fault)
        add_baseline_case(std::string(keys[1]), std::string(keys[2]), value, baseline.cases);
    } catch (const std::runtime_error&) {
      fault = std::current_exception();
    }
    return true;
  };
  const auto read_rest = [&](const Json& json) {
    if (!json.contains("baseline")) throw std::runtime_error("it is not a gpuharness baseline");
    const BaselineObject programs(json.at("baseline"), "baseline");
    for (const auto& [program, cases] : programs.members()) programs.child(program, cases);
    if (fault) std::rethrow_exception(fault);
    baseline.allowances = read_allowances({json, "at its top"});
  };
  read_json_file(file, baseline_format, read_rest, take_case);
  return baseline;
}

}  // namespace gpuharness::results
