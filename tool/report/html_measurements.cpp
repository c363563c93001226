#include "tool/report/html_measurements.hpp"

#include <algorithm>

#include "tool/analysis/costly_lines.hpp"
#include "tool/analysis/line_waste.hpp"
#include "tool/report/coverage_text.hpp"
#include "tool/report/kernel_profile.hpp"
#include "tool/results/line_file.hpp"
#include "tool/results/source_file.hpp"

namespace gpuharness::report {
namespace {

using results::Json;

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

}  // namespace gpuharness::report
