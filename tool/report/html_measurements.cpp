#include "tool/report/html_measurements.hpp"

#include <algorithm>
#include <set>

#include "tool/analysis/costly_lines.hpp"
#include "tool/analysis/line_waste.hpp"
#include "tool/analysis/quartiles.hpp"
#include "tool/report/coverage_text.hpp"
#include "tool/report/kernel_profile.hpp"
#include "tool/report/overview.hpp"
#include "tool/results/line_file.hpp"
#include "tool/results/source_file.hpp"

namespace gpuharness::report {
namespace {

using results::Json;

constexpr const char* gpu_time_key = "gpu_ns";

/// Gives nothing if the file here differs from the recorded one. A result from elsewhere also
/// cannot pull a file into the page merely by naming it.
os::Strings source_as_recorded(const std::string& path, const inventory::CoveredFile& file) {
  if (file.texts.empty() && !file.is_in_binary) return {};
  os::Strings source = results::source_lines(path);
  const bool is_the_same = std::all_of(file.texts.begin(), file.texts.end(), [&](const auto& text) {
    const auto& [line, recorded] = text;
    return line >= 1 && line <= source.size() &&
           results::valid_utf8(os::trim(source[line - 1])) == recorded;
  });
  return is_the_same ? source : os::Strings();
}

std::string annotated_source_text(const std::string& path, const inventory::CoveredFile& file) {
  Json json;
  json["source"] = source_as_recorded(path, file);
  json["lines"] = Json::array();
  for (const auto& [line, counts] : file.lines) {
    Json row = results::roomy_object();
    row["line"] = line;
    if (file.texts.contains(line)) row["text"] = file.texts.at(line);
    for (const auto& [name, member] : journal::count_fields) row[name] = counts.*member;
    json["lines"].push_back(std::move(row));
  }
  return results::json_text(json);
}

Json covered_file_json(const std::string& path, const inventory::CoveredFile& file,
                       Payload& payload) {
  std::uint64_t instructions = 0;
  for (const auto& [line, counts] : file.lines) instructions += counts.instructions;
  const Payload::Location source = payload.add_block(annotated_source_text(path, file));
  return {{"path", path},
          {"lines", file.lines.size()},
          {"linesRun", file.lines_run()},
          {"kernels", file.kernels()},
          {"kernelsRun", file.kernels_run()},
          {"instructions", instructions},
          {"source", {source.block, source.offset, source.size}}};
}

Json range_json(const analysis::MetricValues& values, const analysis::DiffPolicy& policy) {
  const auto found = values.find(policy.baseline_key);
  return found == values.end() ? Json() : Json::array({found->second.low, found->second.high});
}

/// A kernel that never ran has zero launches, but it does not have zero registers.
Json kernel_range_json(const analysis::Measures& side, const analysis::KernelId& kernel,
                       const analysis::KernelMetric& metric) {
  const auto found = side.kernels.find(kernel);
  if (found != side.kernels.end()) return range_json(found->second, *metric.diff);
  return metric.aggregate == analysis::Aggregate::sum ? Json::array({0, 0}) : Json();
}

Json figure_json(std::string_view name, Json base, Json next) {
  return {{"name", name}, {"ranges", Json::array({std::move(base), std::move(next)})}};
}

/// Gives every total, and those metrics of kernels that differ.
Json exact_figures_json(const analysis::Measures& base, const analysis::Measures& next) {
  Json figures = Json::array();
  for (const auto& [metric, policy] : analysis::compared_totals()) {
    figures.push_back(
        figure_json(metric.name, range_json(base.totals, policy), range_json(next.totals, policy)));
    figures.back()["key"] = policy.baseline_key;
  }
  std::set<analysis::KernelId> kernels;
  for (const auto* side : {&base, &next}) {
    for (const auto& [kernel, values] : side->kernels) kernels.insert(kernel);
  }
  for (const auto& kernel : kernels) {
    for (const auto& metric : analysis::kernel_metrics()) {
      if (!metric.diff || (metric.diff->same_gpu_only && base.gpu != next.gpu)) continue;
      const Json before = kernel_range_json(base, kernel, metric);
      const Json after = kernel_range_json(next, kernel, metric);
      if (before.is_null() || after.is_null() || before == after) continue;
      figures.push_back(figure_json(metric.name, before, after));
      figures.back()["key"] = metric.diff->baseline_key;
      figures.back()["kernel"] = kernel.name;
    }
  }
  return figures;
}

/// Gives the median GPU time of the case, and that of each kernel.
void add_median_times(const analysis::Measures& base, const analysis::Measures& next,
                      Json& figures) {
  if (!base.gpu_ns || !next.gpu_ns || base.gpu != next.gpu || base.cold_l2 != next.cold_l2) return;
  const auto add = [&](const char* name, std::uint64_t before, std::uint64_t after) {
    figures.push_back(
        figure_json(name, Json::array({before, before}), Json::array({after, after})));
  };
  add("gpu_ns", base.gpu_ns->median, next.gpu_ns->median);
  figures.back()["key"] = gpu_time_key;
  for (const auto& [kernel, time] : next.kernel_times) {
    const auto old = base.kernel_times.find(kernel);
    if (old == base.kernel_times.end()) continue;
    add("total_ns", old->second.median_ns, time.median_ns);
    figures.back()["kernel"] = kernel.name;
  }
}

}  // namespace

Json coverage_json(const results::Catalogue& catalogue, Payload& payload) {
  inventory::Coverage coverage;
  try {
    coverage = inventory::coverage_of(catalogue, inventory::Toolkit::left_out);
    if (coverage.attempts == 0) return nullptr;
  } catch (const std::runtime_error& error) {
    coverage.warnings = {error.what()};
  }
  Json json;
  json["folder"] = common_folder(coverage);
  json["warnings"] = coverage.warnings;
  json["files"] = Json::array();
  for (const auto& [path, file] : coverage.files)
    json["files"].push_back(covered_file_json(path, file, payload));
  return json;
}

Json costly_lines_json(const results::Attempt& attempt) {
  constexpr std::size_t most_kernels = 10;
  constexpr std::size_t most_lines = 3;
  analysis::LineProfile profile = results::read_lines(attempt).value_or(analysis::LineProfile());
  Json kernels = Json::array();
  for (const analysis::CountedFunction* function : analysis::by_instructions(profile)) {
    if (kernels.size() == most_kernels) break;
    Json lines = Json::array();
    for (const auto& [line, about] : analysis::costliest_lines(*function, nullptr, most_lines)) {
      lines.push_back({{"file", profile.files[line->place.file]},
                       {"line", line->place.line},
                       {"text", profile.texts[line->place]},
                       {"about", about}});
    }
    kernels.push_back({{"kernel", function->name},
                       {"instructions", function->total().instructions},
                       {"lines", std::move(lines)}});
  }
  return kernels;
}

Json measured_launches_json(const results::Result& result) {
  Json launches = Json::array();
  for (const analysis::MeasuredLaunch& launch : result.counters) {
    launches.push_back({{"kernel", launch.kernel},
                        {"launch", launch.launch},
                        {"bound", bound_text(launch)},
                        {"occupancy", occupancy_text(launch)},
                        {"values", launch.values}});
  }
  return launches;
}

Json changed_lines_json(const analysis::Change& change) {
  Json lines = Json::array();
  for (const auto& [key, file, line, before, after] : change.lines) {
    const std::size_t colon = key.find(": ");
    lines.push_back({{"file", file},
                     {"line", line},
                     {"text", colon != std::string::npos ? key.substr(colon + 2) : ""},
                     {"about", (before ? analysis::grouped_digits(*before) : "not listed") + " → " +
                                   analysis::grouped_digits(after) + " " + change.policy->noun}});
  }
  return lines;
}

void add_changed_figure(const analysis::Change& change, Json& json) {
  const bool is_time = change.kind == analysis::Change::Kind::gpu_time;
  if (!is_time && change.kind != analysis::Change::Kind::metric) return;
  json["key"] = is_time ? gpu_time_key : change.policy->baseline_key;
  if (!is_time && change.kernel) json["kernel"] = change.kernel->name;
}

Json repetition_times_json(const std::vector<results::Result>& attempts) {
  std::vector<std::uint64_t> times;
  for (const results::Result& result : attempts) {
    if (!result.benchmark || result.benchmark->iterations == 0) continue;
    if (result.status != journal::Status::passed || lacks_records(result)) continue;
    if (result.totals.gpu_ns == 0) continue;
    std::vector<std::uint64_t> own = result.benchmark->repeats_gpu_ns;
    if (own.empty()) own.push_back(result.totals.gpu_ns);
    for (const std::uint64_t ns : own) times.push_back(ns / result.iterations());
  }
  if (times.empty()) return nullptr;
  std::sort(times.begin(), times.end());
  return {{"count", times.size()},
          {"least", times.front()},
          {"median", analysis::quartiles_of(times).median},
          {"most", times.back()}};
}

Json verdict_figures_json(const analysis::CaseId& id, const PageDiff& diff) {
  const auto entry = diff.comparison.entry_in_base(id);
  if (!entry || diff.base == nullptr) return nullptr;
  if (!diff.next.has_repeats(id) && !diff.base->has_repeats(*entry)) return nullptr;
  const analysis::Measures base = diff.base->measures_of(*entry);
  const analysis::Measures next = diff.next.measures_of(id);
  if (!base.measured() || !next.measured() || base.launches_only != next.launches_only)
    return nullptr;
  Json figures = exact_figures_json(base, next);
  add_median_times(base, next, figures);
  return figures;
}

}  // namespace gpuharness::report
