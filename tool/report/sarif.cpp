// Writes annotations in SARIF 2.1.0, which code scanning services and editors read.

#include <fmt/core.h>

#include <set>

#include "tool/report/annotations.hpp"
#include "tool/results/json.hpp"

namespace gpuharness::report {
namespace {

std::string uri_of_path(const std::string& path) {
  std::string uri;
  for (const char c : path) {
    const bool is_plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
                          (c >= '0' && c <= '9') ||
                          std::string_view("/-._~").find(c) != std::string_view::npos;
    uri += is_plain ? std::string{c} : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return uri;
}

/// In a message, braces would make a placeholder, and "[text](target)" a link.
std::string sarif_text(const std::string& text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '(' && escaped.ends_with(']')) escaped += ' ';
    if (c == '{' || c == '}') escaped += c;
    escaped += c;
  }
  return escaped;
}

results::Json sarif_entry(const Annotation& annotation) {
  results::Json entry;
  entry["level"] = annotation.is_error ? "error" : "warning";
  entry["message"]["text"] = sarif_text(annotation.title() + ": " + annotation.message);
  entry["properties"]["cases"] = annotation.cases;
  if (annotation.line == 0) return entry;
  entry["ruleId"] = annotation.rule;
  results::Json& place = entry["locations"][0]["physicalLocation"];
  place["artifactLocation"]["uri"] = uri_of_path(annotation.file);
  place["artifactLocation"]["uriBaseId"] = "SRCROOT";
  place["region"]["startLine"] = annotation.line;
  return entry;
}

}  // namespace

std::string sarif(const std::vector<Annotation>& annotations) {
  results::Json placed = results::Json::array();
  results::Json unplaced = results::Json::array();
  results::Json rules = results::Json::array();
  std::set<std::string> listed_rules;
  for (const Annotation& each : annotations) {
    // GitHub refuses a whole log for one result without a place, so those are notifications.
    (each.line != 0 ? placed : unplaced).push_back(sarif_entry(each));
    if (each.line != 0 && listed_rules.insert(each.rule).second)
      rules[rules.size()]["id"] = each.rule;
  }
  results::Json run;
  run["tool"]["driver"]["name"] = "gpuharness";
  run["tool"]["driver"]["rules"] = std::move(rules);
  run["invocations"][0]["executionSuccessful"] = true;
  run["invocations"][0]["toolExecutionNotifications"] = std::move(unplaced);
  run["results"] = std::move(placed);
  results::Json log;
  log["version"] = "2.1.0";
  log["runs"][0] = std::move(run);
  return results::json_text(log, 1) + "\n";
}

}  // namespace gpuharness::report
