#include "tool/results/baseline.hpp"

#include <fmt/format.h>

#include <set>

#include "tool/results/json_file.hpp"
#include "tool/results/result.hpp"

namespace gpuharness::results {
namespace {

/// An object in a file that people edit, so a misspelt member is an error and not a lost check.
class Entry {
 public:
  Entry(const nlohmann::json& json, std::string where, const std::set<std::string>& known = {})
      : json_(json), where_(std::move(where)) {
    if (!json.is_object()) throw std::runtime_error(where_ + " must be an object");
    for (const auto& member : json.items()) {
      if (known.empty() || known.contains(member.key())) continue;
      refuse(member.key(), "one of: " + os::join({known.begin(), known.end()}, ", "));
    }
  }

  os::Strings keys() const {
    os::Strings all;
    for (const auto& member : json_.items()) all.push_back(member.key());
    return all;
  }

  bool has(const std::string& key) const { return json_.contains(key); }

  Entry object(const std::string& key, const std::set<std::string>& known = {}) const {
    if (!has(key)) refuse(key, "there");
    return {json_[key], where_ + " > " + os::shorten(key, 60), known};
  }

  std::string text(const std::string& key) const {
    if (has(key) && !json_[key].is_string()) refuse(key, "text");
    return json_.value(key, "");
  }

  bool flag(const std::string& key) const {
    if (has(key) && !json_[key].is_boolean()) refuse(key, "true or false");
    return json_.value(key, false);
  }

  std::optional<analysis::Count> count(const std::string& key) const {
    if (!has(key)) return std::nullopt;
    const auto pair =
        json_[key].is_array() ? json_[key] : nlohmann::json::array({json_[key], json_[key]});
    if (pair.size() != 2 || !pair[0].is_number_unsigned() || !pair[1].is_number_unsigned() ||
        pair[0] > pair[1]) {
      refuse(key, "a whole number or [least, most]");
    }
    return analysis::Count{pair[0], pair[1]};
  }

  analysis::Count needed(const std::string& key) const {
    if (!has(key)) refuse(key, "there");
    return *count(key);
  }

  [[noreturn]] void refuse(const std::string& key, const std::string& expected) const {
    throw std::runtime_error(where_ + ": " + json_string(os::shorten(key, 60)) + " must be " +
                             expected);
  }

 private:
  const nlohmann::json& json_;
  std::string where_;
};

analysis::Measures read_measures(const Entry& program, const std::string& name) {
  const Entry entry = program.object(name, {"gpu", "syncs", "copied_bytes", "peak_device_bytes",
                                            "kernels", "gpu_ns", "cold_l2", "launches_only"});
  analysis::Measures measures{.gpu = entry.text("gpu"),
                              .syncs = entry.count("syncs"),
                              .copied_bytes = entry.count("copied_bytes"),
                              .peak_device_bytes = entry.count("peak_device_bytes"),
                              .cold_l2 = entry.flag("cold_l2"),
                              .launches_only = entry.flag("launches_only")};
  for (const auto& kernel : entry.has("kernels") ? entry.object("kernels").keys() : os::Strings{}) {
    const Entry row =
        entry.object("kernels").object(kernel, {"launches", "registers", "local_bytes"});
    measures.kernels[kernel] = {row.needed("launches"), row.count("registers"),
                                row.count("local_bytes")};
  }
  if (entry.has("gpu_ns")) {
    const Entry row = entry.object("gpu_ns", {"median", "quartiles", "repeats"});
    const auto [low, high] = row.needed("quartiles");
    const auto median = row.needed("median").low;
    if (median < low || median > high) row.refuse("median", "between the quartiles");
    measures.gpu_ns = {row.needed("repeats").low, low, median, high};
  }
  return measures;
}

void add_count(os::Strings& members, const char* key, const std::optional<analysis::Count>& count) {
  if (!count) return;
  members.push_back(count->low == count->high
                        ? fmt::format("\"{}\": {}", key, count->low)
                        : fmt::format("\"{}\": [{}, {}]", key, count->low, count->high));
}

std::string block(const std::string& key, const os::Strings& members, std::size_t depth) {
  const std::string indent = "\n" + std::string(depth * 2, ' ');
  const std::string inside =
      members.empty() ? "" : indent + "  " + os::join(members, "," + indent + "  ");
  return json_string(key) + ": {" + inside + indent + "}";
}

os::Strings members_of(const analysis::Measures& measures) {
  os::Strings members;
  if (!measures.gpu.empty()) members.push_back("\"gpu\": " + json_string(measures.gpu));
  if (measures.cold_l2) members.emplace_back("\"cold_l2\": true");
  if (measures.launches_only) members.emplace_back("\"launches_only\": true");
  add_count(members, "syncs", measures.syncs);
  add_count(members, "copied_bytes", measures.copied_bytes);
  add_count(members, "peak_device_bytes", measures.peak_device_bytes);
  if (const auto& times = measures.gpu_ns) {
    members.push_back(
        fmt::format(R"("gpu_ns": {{"median": {}, "quartiles": [{}, {}], "repeats": {}}})",
                    times->median, times->low, times->high, times->repeats));
  }
  os::Strings kernels;
  for (const auto& [name, kernel] : measures.kernels) {
    os::Strings row;
    add_count(row, "launches", kernel.launches);
    add_count(row, "registers", kernel.registers);
    add_count(row, "local_bytes", kernel.local_bytes);
    kernels.push_back(json_string(name) + ": {" + os::join(row, ", ") + "}");
  }
  if (!kernels.empty()) members.push_back(block("kernels", kernels, 4));
  return members;
}

}  // namespace

analysis::RunMeasures read_baseline(const os::Path& file) {
  return read_json<nlohmann::json>(file, baseline_format, [](const nlohmann::json& json) {
    if (!json.contains("baseline")) throw std::runtime_error("it is not a gpuharness baseline");
    const Entry programs(json["baseline"], "baseline");
    analysis::RunMeasures measures;
    for (const auto& program : programs.keys()) {
      const Entry cases = programs.object(program);
      for (const auto& name : cases.keys()) measures[{program, name}] = read_measures(cases, name);
    }
    return measures;
  });
}

std::string baseline_text(const analysis::RunMeasures& measures) {
  std::map<std::string, os::Strings> cases_of_program;
  for (const auto& [key, each] : measures)
    cases_of_program[key.first].push_back(block(key.second, members_of(each), 3));
  os::Strings programs;
  for (const auto& [program, cases] : cases_of_program)
    programs.push_back(block(program, cases, 2));
  return fmt::format("{{\n  \"format\": {},\n  {}\n}}\n", baseline_format,
                     block("baseline", programs, 1));
}

analysis::RunMeasures updated_baseline(const analysis::RunMeasures& old, analysis::RunMeasures next,
                                       double tolerance) {
  for (auto& [key, measures] : next) {
    const auto found = old.find(key);
    if (found == old.end()) continue;
    const analysis::Measures& before = found->second;
    if (!measures.obstacle.empty()) measures = before;
    if (!before.gpu_ns || before.gpu != measures.gpu || before.cold_l2 != measures.cold_l2)
      continue;
    const auto change =
        measures.gpu_ns ? compare_times(*before.gpu_ns, *measures.gpu_ns, tolerance) : std::nullopt;
    if (!change || change == analysis::Direction::unclear) measures.gpu_ns = before.gpu_ns;
  }
  std::erase_if(next, [](const auto& entry) { return !entry.second.obstacle.empty(); });
  return next;
}

}  // namespace gpuharness::results
