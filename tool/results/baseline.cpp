// Writes and updates a baseline. Its layout mixes objects on one line with objects on many, which
// the JSON library cannot produce, so the text is put together here.

#include "tool/results/baseline.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "tool/analysis/kernel_metrics.hpp"
#include "tool/analysis/kernel_work.hpp"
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

void add_baseline_code(os::Strings& members, std::uint64_t hash) {
  if (hash != 0) members.push_back(fmt::format("\"code\": {}", hash));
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
    if (const auto time = measures.kernel_times.find(kernel); time != measures.kernel_times.end()) {
      members.push_back(fmt::format("\"time_ns\": {}", time->second.median_ns));
      add_baseline_code(members, time->second.code_hash);
    }
    lines.push_back(json_string(kernel.name) + ": {" + os::join(members, ", ") + "}");
  }
  return lines;
}

os::Strings baseline_work_values(const analysis::MetricValues& values) {
  os::Strings members;
  for (const auto& figure : analysis::work_figures())
    add_baseline_value(members, values, figure.policy);
  return members;
}

os::Strings baseline_work_lines(const analysis::WorkByKernel& all) {
  os::Strings lines;
  for (const auto& [kernel, work] : all) {
    os::Strings members = baseline_work_values(work.values);
    if (work.waits > 0) members.push_back(fmt::format("\"waits\": {}", work.waits));
    add_baseline_code(members, work.code_hash);
    os::Strings source;
    for (const auto& [key, line] : work.lines)
      source.push_back(json_string(key) + ": {" +
                       os::join(baseline_work_values(line.values), ", ") + "}");
    if (!source.empty()) members.push_back("\"lines\": {" + os::join(source, ", ") + "}");
    lines.push_back(json_string(kernel.name) + ": {" + os::join(members, ", ") + "}");
  }
  return lines;
}

/// Gives the member "ignore" or "tolerances" with its comma and line feed, if it has entries.
std::string baseline_allowances(const analysis::Allowances& allowances, bool ignores) {
  os::Strings entries;
  for (const analysis::Allowance& each : allowances) {
    if (each.ignores != ignores) continue;
    os::Strings members;
    for (const auto& [key, text] :
         {std::pair("case", each.case_pattern), std::pair("kernel", each.kernel_pattern),
          std::pair("figure", each.figure)}) {
      if (!text.empty()) members.push_back(fmt::format("\"{}\": {}", key, json_string(text)));
    }
    if (!ignores && (each.percent != 0 || each.amount == 0))
      members.push_back(fmt::format("\"percent\": {}", each.percent));
    if (each.amount != 0) members.push_back(fmt::format("\"amount\": {}", each.amount));
    entries.push_back("    {" + os::join(members, ", ") + "}");
  }
  if (entries.empty()) return {};
  return fmt::format("  \"{}\": [\n{}\n  ],\n", ignores ? "ignore" : "tolerances",
                     os::join(entries, ",\n"));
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
  if (measures.work)
    members.push_back(multi_line_object("work", baseline_work_lines(*measures.work), 4));
  return members;
}

bool old_time_still_holds(const analysis::Measures& old, const analysis::Measures& next,
                          double tolerance) {
  if (!old.gpu_ns || old.gpu != next.gpu || old.cold_l2 != next.cold_l2) return false;
  if (!next.gpu_ns) return true;
  const auto change = compare_times(*old.gpu_ns, *next.gpu_ns, tolerance);
  return !change || change == analysis::Direction::unclear;
}

void keep_ranges_that_hold(const analysis::MetricValues& old, analysis::MetricValues& next) {
  for (auto& [key, range] : next) {
    const auto found = old.find(key);
    if (found != old.end() && found->second.contains(range)) range = found->second;
  }
}

void keep_what_still_holds(const analysis::Measures& old, analysis::Measures& next,
                           double tolerance) {
  if (old_time_still_holds(old, next, tolerance)) {
    next.gpu_ns = old.gpu_ns;
    if (!old.kernel_times.empty()) next.kernel_times = old.kernel_times;
  }
  if (old.gpu != next.gpu) return;
  keep_ranges_that_hold(old.totals, next.totals);
  for (auto& [kernel, values] : next.kernels) {
    if (old.kernels.contains(kernel)) keep_ranges_that_hold(old.kernels.at(kernel), values);
  }
  if (!old.work || !next.work) return;
  for (auto& [kernel, work] : *next.work) {
    const auto found = old.work->find(kernel);
    if (found == old.work->end()) continue;
    const analysis::KernelWork& before = found->second;
    // A range that the new attempts have learned is wider than the old value, and must be kept.
    const bool has_learned =
        std::any_of(work.values.begin(), work.values.end(), [&](const auto& value) {
          return value.second.high - value.second.low > 1 || !before.values.contains(value.first);
        });
    if (before.code_hash == work.code_hash && !has_learned && compare_work(before, work).empty()) {
      work = before;
    } else {
      keep_ranges_that_hold(before.values, work.values);
    }
  }
}

void write_baseline_text(const Baseline& baseline, const os::TextSink& write) {
  write(fmt::format("{{\n  \"format\": {},\n{}{}  \"baseline\": {{", baseline_format,
                    baseline_allowances(baseline.allowances, false),
                    baseline_allowances(baseline.allowances, true)));
  const std::string* open_program = nullptr;
  baseline.cases.for_each([&](const analysis::CaseId& id, const analysis::Measures& measures) {
    if (open_program != nullptr && *open_program == id.program) {
      write(",");
    } else {
      if (open_program != nullptr) write("\n    },");
      write("\n    " + json_string(id.program) + ": {");
      open_program = &id.program;
    }
    write("\n      " + multi_line_object(id.title(), baseline_case_members(id, measures), 3));
  });
  if (open_program != nullptr) write("\n    }");
  write("\n  }\n}\n");
}

}  // namespace

void write_baseline(const os::Path& file, const Baseline& baseline) {
  os::write_file(file, [&](const os::TextSink& write) {
    std::size_t bytes = 0;
    write_baseline_text(baseline, [&](std::string_view piece) {
      bytes += piece.size();
      if (bytes <= os::usual_read_limit) return write(piece);
      throw std::runtime_error(
          fmt::format("{} is not written, as it would exceed the {} MiB that can be read again; "
                      "keep a baseline for each program's folder of results",
                      file.string(), os::usual_read_limit >> 20U));
    });
  });
}

analysis::RunMeasures updated_baseline(const analysis::RunMeasures& old, analysis::RunMeasures next,
                                       double tolerance) {
  analysis::RunMeasures kept;
  for (const auto& [id, entries] : analysis::pair_cases(old, next)) {
    analysis::Measures& measures = next.at(id);
    for (const analysis::CaseId& entry : entries) {
      const analysis::Measures& in_old = old.at(entry);
      if (measures.measured()) {
        keep_what_still_holds(in_old, measures, tolerance);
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
