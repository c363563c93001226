#include "tool/report/html_index.hpp"

#include <array>
#include <set>
#include <tuple>

#include "common/settings/rules.hpp"
#include "tool/report/differences.hpp"
#include "tool/report/html_measurements.hpp"
#include "tool/report/overview.hpp"
#include "tool/report/terminal.hpp"

namespace gpuharness::report {
namespace {

using results::Json;

// The page's names for the values of these enumerations, in the order of their declarations.
constexpr std::array page_direction_names{"worse", "better", "unclear"};
constexpr std::array page_unit_names{"count", "nanoseconds", "bytes"};
constexpr std::array page_aggregate_names{"none", "sum", "largest"};

/// Appends JSON text so that nothing in it can end its script element or open an HTML comment. A
/// "<" can occur only inside a JSON string, where its escape means the same.
void append_inside_script(std::string_view json_text, std::string& html) {
  for (const char c : json_text) {
    if (c == '<') {
      html += "\\u003c";
    } else {
      html += c;
    }
  }
}

Json location_json(const Payload::Location& location) {
  return std::array{location.block, location.offset, location.size};
}

Json attempt_json(const results::Attempt& attempt, const Payload& payload) {
  const Payload::Entry& entry = payload.of(attempt);
  Json json = results::roomy_object();
  json["status"] = results::name_of(attempt.result.status);
  json["started"] = attempt.result.started_unix_ms;
  json["details"] = location_json(entry.details);
  const bool has_trace = entry.trace && entry.why_no_trace.empty();
  json["trace"] = has_trace ? location_json(*entry.trace) : Json();
  json["noTrace"] = entry.why_no_trace;
  return json;
}

Json kernel_metrics_json() {
  Json metrics = Json::array();
  for (const auto& metric : analysis::kernel_metrics()) {
    if (metric.page_heading == nullptr) continue;
    Json json;
    json["name"] = metric.name;
    json["label"] = metric.label;
    json["heading"] = metric.page_heading;
    json["unit"] = page_unit_names.at(static_cast<std::size_t>(metric.unit));
    json["aggregate"] = page_aggregate_names.at(static_cast<std::size_t>(metric.aggregate));
    json["judged"] = metric.diff.has_value();
    metrics.push_back(std::move(json));
  }
  return metrics;
}

/// Lists the rule of each finding in any attempt. A finding that an attempt repeats counts once.
/// If another attempt than the shown one adds to the list, its position goes into "moreFindings".
void add_findings_of_attempts(const results::Case& entry, Json& json) {
  using Identity = std::tuple<std::string, std::string, std::string>;
  std::set<Identity> listed;
  const auto add = [&](const results::Attempt& attempt) {
    std::set<Identity> added;
    for (const auto& finding : attempt.result.findings) {
      const std::string rule = finding.rule + (is_unconfirmed(finding) ? " (unconfirmed)" : "");
      const Identity identity{rule, finding.place(), finding.kernel};
      if (listed.contains(identity)) continue;
      json["rules"].push_back(rule);
      added.insert(identity);
    }
    listed.insert(added.begin(), added.end());
    return !added.empty();
  };
  add(entry.shown());
  for (std::size_t i = 0; i < entry.attempts.size(); ++i) {
    if (add(entry.attempts[i])) json["moreFindings"].push_back(i);
  }
}

/// Gives what the search box finds besides the cause: the messages and places of the failures, the
/// fault and the findings in any attempt. Advice is left out, as most cases of a suite may have it.
std::string searched_messages(const results::Case& entry) {
  constexpr std::size_t most_bytes = 16 << 10;
  std::set<std::string> seen;
  std::string text;
  const auto add = [&](const std::string& piece) {
    if (piece.empty() || text.size() >= most_bytes || !seen.insert(piece).second) return;
    text += os::shorten(piece, most_bytes / 4) + "\n";
  };
  for (const auto& [folder, result] : entry.attempts) {
    if (const auto& fault = result.fault) {
      for (const auto& piece : {fault->error, fault->detail, fault->file, fault->host_call})
        add(piece);
    }
    for (const auto& failure : result.failures) {
      add(failure.message);
      add(failure.file);
    }
    for (const auto& finding : result.findings) {
      if (settings::is_of_kind(finding.rule, settings::RuleKind::advice)) continue;
      add(finding.message);
      add(finding.file);
    }
  }
  return text;
}

/// Adds the members that most cases do not have.
void add_optional_case_members(const results::Case& entry, Json& json) {
  const results::Result& result = entry.result();
  if (result.went_wrong()) json["cause"] = cause_line(result);
  if (result.is_setup) json["setup"] = true;
  if (entry.earlier_run) json["earlier"] = true;
  if (lacks_records(result)) json["incomplete"] = true;
  if (!result.capture.complete && !result.capture.totals_exact) json["partial"] = true;
  if (result.benchmark) json["iterations"] = result.benchmark->iterations;
  if (!result.counters.empty()) json["measured"] = measured_launches_json(result);
  if (Json times = repetition_times_json(entry); !times.is_null()) json["times"] = std::move(times);
  if (auto text = searched_messages(entry); !text.empty()) json["messages"] = std::move(text);
  add_findings_of_attempts(entry, json);
}

}  // namespace

PageIndex::PageIndex(const results::Catalogue& catalogue, const PageOptions& options)
    : catalogue_(catalogue), options_(options) {
  if (options.comparison != nullptr) ids_.emplace(catalogue);
  if (options.base == nullptr) return;
  verdict_figures_.emplace(*options.base, catalogue);
  const results::ComparisonIds base_ids(*options.base);
  for (const auto& entry : options.base->cases) {
    base_attempts_.try_emplace(base_ids.of(entry, entry.shown()), &entry.shown());
    for (auto each = entry.attempts.rbegin(); each != entry.attempts.rend(); ++each) {
      base_attempts_.try_emplace(base_ids.of(entry, *each), &*each);
    }
  }
}

PageIndex::ChangesByGpu PageIndex::changes_of(const results::Case& entry) const {
  ChangesByGpu changes;
  if (!ids_) return changes;
  for (const auto& attempt : entry.attempts) {
    const auto found = options_.comparison->changed.find(ids_->of(entry, attempt));
    if (found != options_.comparison->changed.end()) changes[found->first.gpu] = &found->second;
  }
  return changes;
}

const results::Attempt* PageIndex::base_attempt_of(const results::Case& entry) const {
  if (!ids_) return nullptr;
  // Set-up is not compared, so it has no entry, and is looked for under its own id.
  const analysis::CaseId id = ids_->of(entry, entry.shown());
  const auto paired = options_.comparison->base_of.find(id);
  const bool is_paired = paired != options_.comparison->base_of.end();
  if (!is_paired && !entry.result().is_setup) return nullptr;
  const auto found = base_attempts_.find(is_paired ? paired->second : id);
  return found == base_attempts_.end() ? nullptr : found->second;
}

std::vector<const results::Attempt*> PageIndex::attempts_by_importance() const {
  // A case is notable if it went wrong or changed.
  enum Rank { notable_shown, notable_other, plain_shown, plain_other, plain_base };
  std::multimap<Rank, const results::Attempt*> ranked;
  for (const auto& entry : catalogue_.cases) {
    const bool notable = entry.result().went_wrong() || !changes_of(entry).empty();
    for (const auto& attempt : entry.attempts) {
      if (&attempt == &entry.shown()) {
        ranked.emplace(notable ? notable_shown : plain_shown, &attempt);
      } else {
        ranked.emplace(notable ? notable_other : plain_other, &attempt);
      }
    }
    if (const auto* base = base_attempt_of(entry)) {
      ranked.emplace(notable ? notable_shown : plain_base, base);
    }
  }
  // The same case in several artifact folders has one attempt in the base.
  std::vector<const results::Attempt*> ordered;
  std::set<const results::Attempt*> seen;
  for (const auto& [rank, attempt] : ranked) {
    if (seen.insert(attempt).second) ordered.push_back(attempt);
  }
  return ordered;
}

/// Each use is a list: the kernel's position, its number of timed launches, and then the page's
/// metrics that have an aggregate.
Json PageIndex::kernel_uses_json(const results::Result& result) {
  Json uses = Json::array();
  for (const auto& row : result.kernels) {
    const auto [known, is_new] = kernel_positions_.try_emplace(row.id, kernel_names_.size());
    if (is_new) kernel_names_.push_back(row.id.name);
    Json use;
    use.push_back(known->second);
    const auto timed = row.get(analysis::kernel_metric::timed);
    use.push_back(timed ? Json(*timed) : Json());
    for (const auto& metric : analysis::kernel_metrics()) {
      if (metric.page_heading == nullptr || metric.aggregate == analysis::Aggregate::none) continue;
      const auto value = row.get(metric.name);
      use.push_back(value ? Json(*value) : Json());
    }
    uses.push_back(std::move(use));
  }
  return uses;
}

Json PageIndex::case_json(const results::Case& entry, const Payload& payload) {
  const results::Result& result = entry.result();
  Json json = results::roomy_object();
  json["program"] = entry.id.program;
  json["name"] = entry.id.name;
  json["place"] = entry.place;
  json["status"] = status_word(entry);
  json["ns"] = result.duration_ns;
  json["gpuNs"] = result.totals.gpu_ns;
  json["kernels"] = result.totals.kernels;
  json["syncs"] = result.totals.syncs;
  json["copied"] = result.totals.copied_bytes;
  json["peak"] = result.totals.peak_device_bytes;
  json["uses"] = kernel_uses_json(result);
  json["shown"] = &entry.shown() - entry.attempts.data();
  for (const auto& attempt : entry.attempts) {
    json["attempts"].push_back(attempt_json(attempt, payload));
  }
  add_optional_case_members(entry, json);
  add_comparison(entry, payload, json);
  return json;
}

void PageIndex::add_comparison(const results::Case& entry, const Payload& payload,
                               Json& json) const {
  if (const auto* base = base_attempt_of(entry)) {
    json["base"] = attempt_json(*base, payload);
    Json figures = verdict_figures_->json(ids_->of(entry, entry.shown()), *options_.comparison);
    if (!figures.is_null()) json["judged"] = std::move(figures);
  }
  for (const auto& [gpu, changes] : changes_of(entry)) {
    for (const analysis::Change& change : *changes) {
      Json item;
      item["direction"] = page_direction_names.at(static_cast<std::size_t>(change.direction));
      item["text"] = change_text(change) + (gpu.empty() ? "" : " on " + gpu);
      if (!change.lines.empty()) item["lines"] = changed_lines_json(change);
      if (gpu == ids_->of(entry, entry.shown()).gpu) add_changed_figure(change, item);
      json["changes"].push_back(std::move(item));
    }
  }
}

/// Gives every member of the index but "cases", which must have been converted before.
Json PageIndex::run_json(Payload& payload) const {
  os::Strings problems = catalogue_.problems;
  if (options_.base != nullptr) {
    for (const auto& problem : options_.base->problems)
      problems.push_back("in the base: " + problem);
  }
  for (auto& problem : payload.problems()) problems.push_back(std::move(problem));
  Json json = results::roomy_object();
  json["gpus"] = gpu_models(catalogue_);
  json["problems"] = problems;
  json["notes"] = age_notes(catalogue_);
  json["comparison"] = nullptr;
  if (options_.comparison != nullptr) {
    json["comparison"]["verdict"] = comparison_verdict(*options_.comparison);
    json["comparison"]["notes"] = comparison_notes(*options_.comparison);
  }
  json["coverage"] = coverage_json(catalogue_, payload);
  for (const auto& [name, kind] : settings::all_rules()) {
    if (kind == settings::RuleKind::advice) json["adviceRules"].push_back(name);
  }
  json["kernelMetrics"] = kernel_metrics_json();
  json["kernels"] = kernel_names_;
  const analysis::KernelLabels labels(kernel_names_);
  json["kernelLabels"] = Json::array();
  for (const auto& name : kernel_names_) json["kernelLabels"].push_back(labels.of(name));
  return json;
}

void PageIndex::append_element(Payload& payload, std::string& html) {
  // The cases are converted one at a time, as a tree of all of them would take many times the
  // memory of its text. The other members follow them in the same object.
  html += R"(<script type="application/json" id="index">{"cases":[)";
  for (const auto& entry : catalogue_.cases) {
    if (&entry != catalogue_.cases.data()) html += ',';
    append_inside_script(results::json_text(case_json(entry, payload)), html);
  }
  html += "],";
  const std::string members_after_brace = results::json_text(run_json(payload)).substr(1);
  append_inside_script(members_after_brace, html);
  html += "</script>\n";
}

}  // namespace gpuharness::report
