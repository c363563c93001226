// Reads a baseline. People edit these files, so a misspelt key is an error and not a lost check.

#include <set>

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

analysis::Times read_baseline_times(const BaselineObject& times) {
  times.allow_only({"median", "quartiles", "repeats"});
  const auto [low, high] = times.range("quartiles");
  const std::uint64_t median = times.range("median").low;
  if (median < low || median > high) times.reject("median", "between the quartiles");
  return {times.range("repeats").low, low, median, high};
}

analysis::Measures read_baseline_case(const BaselineObject& entry) {
  std::set<std::string> keys{"gpu", "cold_l2", "launches_only", "gpu_ns", "kernels"};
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
      measures.kernels[{name}] = read_baseline_kernel(kernels.child(name, kernel));
    }
  }
  if (entry.has("gpu_ns")) measures.gpu_ns = read_baseline_times(entry.child("gpu_ns"));
  return measures;
}

/// A parser callback that moves each case out of the document as soon as it has been parsed. Json
/// searches an object's keys one by one, so a program with many cases would take quadratic time.
struct BaselineCaseCollector {
  /// The depths of the keys in {"baseline": {PROGRAM: {CASE: ...}}}.
  enum Depth { section_depth = 1, program_depth, case_depth };

  std::map<analysis::CaseId, Json>& cases;
  bool in_baseline = false;
  analysis::CaseId current;

  /// Returns whether the parser keeps `parsed` in the document.
  bool operator()(int depth, Json::parse_event_t event, Json& parsed) {
    if (event == Json::parse_event_t::key) {
      if (depth == section_depth) in_baseline = parsed.get<std::string>() == "baseline";
      if (depth == program_depth) parsed.get_to(current.program);
      if (depth == case_depth) parsed.get_to(current.name);
    }
    if (!in_baseline || depth != case_depth || event != Json::parse_event_t::object_end)
      return true;
    cases[current] = std::move(parsed);
    return false;
  }
};

}  // namespace

analysis::RunMeasures read_baseline(const os::Path& file) {
  std::map<analysis::CaseId, Json> cases;
  analysis::RunMeasures measures;
  const auto read_cases = [&](const Json& json) {
    if (!json.contains("baseline")) throw std::runtime_error("it is not a gpuharness baseline");
    const BaselineObject programs(json.at("baseline"), "baseline");
    // A case that is still in the document is not an object, and is rejected below.
    for (const auto& [program, value] : programs.members()) {
      const BaselineObject left_over = programs.child(program, value);
      for (const auto& [name, entry] : left_over.members()) cases[{program, name}] = entry;
    }
    for (const auto& [id, entry] : cases) {
      measures[id] = read_baseline_case(programs.child(id.program).child(id.name, entry));
    }
  };
  read_json_file(file, baseline_format, read_cases, BaselineCaseCollector{cases});
  return measures;
}

}  // namespace gpuharness::results
