// Reads a baseline. People edit these files, so a misspelt key is an error and not a lost check.

#include <algorithm>
#include <set>

#include "common/protocol/secrets.hpp"
#include "tool/analysis/kernel_metrics.hpp"
#include "tool/analysis/totals.hpp"
#include "tool/results/baseline.hpp"
#include "tool/results/json.hpp"

namespace gpuharness::results {
namespace {

/// An object in a baseline, with its location for error messages. Each accessor checks the type.
class BaselineObject {
 public:
  BaselineObject(const Json& json, std::string location)
      : json_(json), location_(std::move(location)) {
    if (!json.is_object()) throw std::runtime_error(location_ + " must be an object");
  }

  void allow_only(const std::set<std::string>& keys) const {
    for (const auto& [key, value] : members()) {
      if (!keys.contains(key)) reject(key, "one of: " + os::join({keys.begin(), keys.end()}, ", "));
    }
  }

  const Json::object_t& members() const { return json_.get_ref<const Json::object_t&>(); }
  bool has(const std::string& key) const { return json_.contains(key); }

  BaselineObject child(const std::string& key, const Json& value) const {
    return {value, location_ + " > " + os::shorten(key, 60)};
  }
  BaselineObject child(const std::string& key) const { return child(key, json_.at(key)); }

  std::string text(const std::string& key) const {
    if (!has(key)) return {};
    if (!json_.at(key).is_string()) reject(key, "text");
    return json_.at(key).get<std::string>();
  }

  os::Strings texts(const std::string& key) const {
    if (!has(key)) return {};
    const Json& list = json_.at(key);
    const auto is_text = [](const Json& item) { return item.is_string(); };
    if (!list.is_array() || !std::all_of(list.begin(), list.end(), is_text)) {
      reject(key, "a list of texts");
    }
    return list.get<os::Strings>();
  }

  bool flag(const std::string& key) const {
    if (!has(key)) return false;
    if (!json_.at(key).is_boolean()) reject(key, "true or false");
    return json_.at(key).get<bool>();
  }

  /// The member must be there, as a number or as a pair of them.
  analysis::ValueRange range(const std::string& key) const {
    if (!has(key)) reject(key, "there");
    const Json& value = json_.at(key);
    const bool is_pair = value.is_array() && value.size() == 2;
    const Json& low = is_pair ? value.front() : value;
    const Json& high = is_pair ? value.back() : value;
    if (!low.is_number_unsigned() || !high.is_number_unsigned() || low > high) {
      reject(key, "a whole number or [least, most]");
    }
    return {low.get<std::uint64_t>(), high.get<std::uint64_t>()};
  }

  [[noreturn]] void reject(const std::string& key, const std::string& expected) const {
    throw std::runtime_error(location_ + ": " + json_string(os::shorten(key, 60)) + " must be " +
                             expected);
  }

 private:
  const Json& json_;
  std::string location_;
};

analysis::MetricValues read_baseline_kernel(const BaselineObject& kernel) {
  std::set<std::string> keys;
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

analysis::Times read_baseline_times(const BaselineObject& times) {
  times.allow_only({"median", "quartiles", "repeats"});
  const auto [low, high] = times.range("quartiles");
  const std::uint64_t median = times.range("median").low;
  if (median < low || median > high) times.reject("median", "between the quartiles");
  return {times.range("repeats").low, low, median, high};
}

analysis::Measures read_baseline_case(const BaselineObject& entry) {
  std::set<std::string> keys{"case",    "folder",        "arguments", "gpu",
                             "cold_l2", "launches_only", "gpu_ns",    "kernels"};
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
      add_baseline_kernel(read_baseline_kernel(kernels.child(name, kernel)),
                          measures.kernels[{os::demangle(name)}]);
    }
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

void read_baseline_program(const std::string& program, const BaselineObject& cases,
                           analysis::RunMeasures& run) {
  for (const auto& [key, value] : cases.members()) {
    const BaselineObject entry = cases.child(key, value);
    analysis::CaseId id = read_baseline_id(program, key, entry);
    analysis::Measures measures = read_baseline_case(entry);
    measures.recorded = id.variant;
    // Release 0.1.0 may have written one command twice, with different secrets in its name.
    id.name = protocol::case_name_without_secrets(program, id.name);
    const bool may_repeat = id.name.find(protocol::withheld_mark) != std::string::npos;
    if (!run.try_emplace(std::move(id), std::move(measures)).second && !may_repeat) {
      cases.reject(key, "the only entry for its case");
    }
  }
}

}  // namespace

analysis::RunMeasures read_baseline(const os::Path& file) {
  analysis::RunMeasures run;
  read_json_file(file, baseline_format, [&](const Json& json) {
    if (!json.contains("baseline")) throw std::runtime_error("it is not a gpuharness baseline");
    const BaselineObject programs(json.at("baseline"), "baseline");
    for (const auto& [program, cases] : programs.members()) {
      read_baseline_program(program, programs.child(program, cases), run);
    }
  });
  return run;
}

}  // namespace gpuharness::results
