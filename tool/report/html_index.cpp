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

/// Writes JSON text so that nothing in it can end its script element or open an HTML comment. A
/// "<" can occur only inside a JSON string, where its escape means the same.
void write_inside_script(std::string_view json_text, const os::TextSink& write) {
  for (auto at = json_text.find('<'); at != std::string_view::npos; at = json_text.find('<')) {
    write(json_text.substr(0, at));
    write("\\u003c");
    json_text.remove_prefix(at + 1);
  }
  write(json_text);
}

/// The results of a case's attempts, in their order.
struct ExpandedCase {
  explicit ExpandedCase(const results::Case& entry)
      : shown_position(&entry.shown() - entry.attempts.data()) {
    for (const auto& attempt : entry.attempts) results.push_back(attempt.result());
  }

  const results::Result& shown() const { return results[shown_position]; }

  std::size_t shown_position;
  std::vector<results::Result> results;
};

Json location_json(const Payload::Location& location) {
  return std::array{location.block, location.offset, location.size};
}

Json attempt_json(const results::CompactAttempt& attempt, const Payload& payload) {
  const Payload::Entry& entry = payload.of(attempt);
  Json json = results::roomy_object();
  json["status"] = results::name_of(attempt.status());
  json["started"] = attempt.started_unix_ms();
  json["details"] = location_json(entry.details);
  const bool has_trace = entry.trace && entry.why_no_trace.empty();
  json["trace"] = has_trace ? location_json(*entry.trace) : Json();
  json["noTrace"] = entry.missing_trace_note();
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
void add_findings_of_attempts(const ExpandedCase& entry, Json& json) {
  using Identity = std::tuple<std::string, std::string, std::string>;
  std::set<Identity> listed;
  const auto add = [&](const results::Result& result) {
    std::set<Identity> added;
    for (const auto& finding : result.findings) {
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
  for (std::size_t i = 0; i < entry.results.size(); ++i) {
    if (add(entry.results[i])) json["moreFindings"].push_back(i);
  }
}

/// Gives what the search box finds besides the cause: the messages and places of the failures, the
/// fault and the findings in any attempt. Advice is left out, as most cases of a suite may have it.
std::string searched_messages(const ExpandedCase& entry) {
  constexpr std::size_t most_bytes = 16 << 10;
  std::set<std::string> seen;
  std::string text;
  const auto add = [&](const std::string& piece) {
    if (piece.empty() || text.size() >= most_bytes || !seen.insert(piece).second) return;
    text += os::shorten(piece, most_bytes / 4) + "\n";
  };
  for (const auto& result : entry.results) {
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
void add_optional_case_members(const ExpandedCase& entry, Json& json) {
  const results::Result& result = entry.shown();
  if (result.went_wrong()) json["cause"] = cause_line(result);
  if (result.is_setup) json["setup"] = true;
  if (lacks_records(result)) json["incomplete"] = true;
  if (!result.capture.complete && !result.capture.totals_exact) json["partial"] = true;
  if (result.benchmark) json["iterations"] = result.benchmark->iterations;
  if (!result.counters.empty()) json["measured"] = measured_launches_json(result);
  if (Json times = repetition_times_json(entry.results); !times.is_null())
    json["times"] = std::move(times);
  if (auto text = searched_messages(entry); !text.empty()) json["messages"] = std::move(text);
  add_findings_of_attempts(entry, json);
}

}  // namespace

PageIndex::ChangesByGpu PageIndex::changes_of(const results::Case& entry) const {
  ChangesByGpu changes;
  if (diff_ == nullptr) return changes;
  const auto& changed = diff_->comparison.changed;
  for (const auto& attempt : entry.attempts) {
    const auto found = changed.find(diff_->next.id_of(entry, attempt));
    if (found != changed.end()) changes[found->first.gpu] = &found->second;
  }
  return changes;
}

const results::CompactAttempt* PageIndex::base_attempt_of(const results::Case& entry) const {
  if (diff_ == nullptr || diff_->base == nullptr) return nullptr;
  // Set-up is not compared, so it is never among the added cases, and keeps its own id.
  const auto id = diff_->comparison.entry_in_base(diff_->next.id_of(entry, entry.shown()));
  return id ? diff_->base->shown_attempt(*id) : nullptr;
}

Payload::Attempts PageIndex::attempts_by_importance() const {
  // A case is notable if it went wrong or changed.
  enum Rank { notable_shown, notable_other, plain_shown, plain_other, plain_base, ranks };
  std::array<Payload::Attempts, ranks> ranked;
  for (const auto& entry : catalogue_.cases) {
    const bool notable = entry.shown().went_wrong() || !changes_of(entry).empty();
    for (const auto& attempt : entry.attempts) {
      if (&attempt == &entry.shown()) {
        ranked[notable ? notable_shown : plain_shown].push_back(&attempt);
      } else {
        ranked[notable ? notable_other : plain_other].push_back(&attempt);
      }
    }
    if (const auto* base = base_attempt_of(entry))
      ranked[notable ? notable_shown : plain_base].push_back(base);
  }
  // The same case in several artifact folders has one attempt in the base.
  Payload::Attempts ordered;
  std::set<const results::CompactAttempt*> seen;
  for (const auto& attempts : ranked) {
    std::ranges::copy_if(attempts, std::back_inserter(ordered),
                         [&](const auto* attempt) { return seen.insert(attempt).second; });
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
  const ExpandedCase expanded(entry);
  const results::Result& result = expanded.shown();
  gpu_models_.insert(result.gpus.begin(), result.gpus.end());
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
  json["shown"] = expanded.shown_position;
  for (const auto& attempt : entry.attempts) {
    json["attempts"].push_back(attempt_json(attempt, payload));
  }
  if (entry.earlier_run) json["earlier"] = true;
  add_optional_case_members(expanded, json);
  add_comparison(entry, payload, json);
  return json;
}

void PageIndex::add_comparison(const results::Case& entry, const Payload& payload,
                               Json& json) const {
  if (const auto* base = base_attempt_of(entry)) {
    json["base"] = attempt_json(*base, payload);
    Json figures = entry.shown().is_setup()
                       ? Json()
                       : verdict_figures_json(diff_->next.id_of(entry, entry.shown()), *diff_);
    if (!figures.is_null()) json["judged"] = std::move(figures);
  }
  for (const auto& [gpu, changes] : changes_of(entry)) {
    for (const analysis::Change& change : *changes) {
      Json item;
      item["direction"] = page_direction_names.at(static_cast<std::size_t>(change.direction));
      item["text"] = change_text(change) + (gpu.empty() ? "" : " on " + gpu);
      if (!change.lines.empty()) item["lines"] = changed_lines_json(change);
      if (gpu == diff_->next.id_of(entry, entry.shown()).gpu) add_changed_figure(change, item);
      json["changes"].push_back(std::move(item));
    }
  }
}

/// Gives every member of the index but "cases", which must have been converted before.
Json PageIndex::run_json(const Payload& payload, Json coverage) const {
  os::Strings problems = catalogue_.problems;
  if (diff_ != nullptr && diff_->base != nullptr) {
    for (const auto& problem : diff_->base->catalogue().problems)
      problems.push_back("in the base: " + problem);
  }
  for (auto& problem : payload.problems()) problems.push_back(std::move(problem));
  Json json = results::roomy_object();
  json["gpus"] = os::Strings(gpu_models_.begin(), gpu_models_.end());
  json["problems"] = problems;
  json["notes"] = age_notes(catalogue_);
  json["comparison"] = nullptr;
  if (diff_ != nullptr) {
    json["comparison"]["verdict"] = comparison_verdict(diff_->comparison);
    json["comparison"]["notes"] = comparison_notes(diff_->comparison);
  }
  json["coverage"] = std::move(coverage);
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

void PageIndex::write_element(Payload& payload, const os::TextSink& write) {
  Json coverage = coverage_json(catalogue_, payload);
  // The cases are converted one at a time, as a tree of all of them would take many times the
  // memory of its text. The other members follow them in the same object.
  write(R"(<script type="application/json" id="index">{"cases":[)");
  for (const auto& entry : catalogue_.cases) {
    if (&entry != catalogue_.cases.data()) write(",");
    write_inside_script(results::json_text(case_json(entry, payload)), write);
  }
  write("],");
  const std::string run = results::json_text(run_json(payload, std::move(coverage)));
  write_inside_script(std::string_view(run).substr(1), write);
  write("</script>\n");
}

}  // namespace gpuharness::report
