#include "tool/report/overview.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "tool/report/terminal.hpp"
#include "tool/report/units.hpp"

namespace gpuharness::report {
namespace {

/// Keeps the few cases with the largest figures. Of equal ones, the first to be added stays.
class Ranking {
 public:
  void add(const results::Case& entry, std::uint64_t figure) {
    constexpr std::size_t most_listed = 3;
    if (figure > 0) largest_.emplace(figure, &entry);
    if (largest_.size() > most_listed) largest_.erase(std::prev(largest_.end()));
  }

  Overview::Cases cases() const {
    Overview::Cases cases;
    for (const auto& [figure, entry] : largest_) cases.push_back(entry);
    return cases;
  }

 private:
  std::multimap<std::uint64_t, const results::Case*, std::greater<>> largest_;
};

std::string headline_of(const results::Catalogue& catalogue, std::uint64_t gpu_ns,
                        const std::set<std::string>& models) {
  std::map<std::string, std::size_t> count_by_status;
  std::size_t cases = 0;
  for (const auto& entry : catalogue.cases) {
    if (!entry.shown().is_setup()) {
      ++cases;
      ++count_by_status[status_word(entry)];
    } else if (entry.shown().went_wrong()) {
      ++count_by_status["failed outside a case"];
    }
  }
  os::Strings counts;
  for (const char* status :
       {"failed", "crashed", "hung", "flaky", "passed", "skipped", "failed outside a case"}) {
    const std::size_t count = count_by_status[status];
    if (count > 0) counts.push_back(fmt::format("{} {}", count, status));
  }

  std::string line = os::counted(cases, "case", "cases");
  if (!counts.empty()) line += ": " + os::join(counts, ", ");
  if (gpu_ns > 0) line += "; GPU busy " + duration_text(gpu_ns);
  if (!models.empty()) line += " on " + os::join({models.begin(), models.end()}, ", ");
  return line;
}

void add_findings_to_overview(const results::Case& entry, const analysis::Findings& findings,
                              Overview& overview) {
  std::set<std::string> rules;
  for (const auto& finding : findings) {
    if (!is_unconfirmed(finding)) rules.insert(finding.rule);
    if (finding.line == 0 || !settings::is_of_kind(finding.rule, settings::RuleKind::error))
      continue;
    Overview::Cases& cases = overview.errors_by_line[finding.rule + " at " + finding.place()];
    if (cases.empty() || cases.back() != &entry) cases.push_back(&entry);
  }
  for (const auto& rule : rules) ++overview.cases_with_finding[rule];
}

}  // namespace

Overview::Overview(const results::Catalogue& catalogue) {
  std::uint64_t gpu_ns = 0;
  std::set<std::string> models;
  Ranking by_time;
  Ranking by_memory;
  for (const auto& entry : catalogue.cases) {
    const results::Result result = entry.shown().result();
    gpu_ns += result.totals.gpu_ns;
    models.insert(result.gpus.begin(), result.gpus.end());
    if (!result.build.commit.empty() && !entry.earlier_run) commits.insert(result.build.commit);
    if (!result.is_setup && !result.benchmark) {
      by_time.add(entry, result.totals.gpu_ns);
      by_memory.add(entry, result.totals.peak_device_bytes);
    }
    if (result.went_wrong()) went_wrong.push_back(&entry);
    const bool was_cut_short = result.fault || result.status == journal::Status::crashed;
    if (!was_cut_short && lacks_records(result))
      incomplete[result.capture.reason].push_back(&entry);
    add_findings_to_overview(entry, result.findings, *this);
  }
  headline = headline_of(catalogue, gpu_ns, models);
  slowest = by_time.cases();
  most_memory = by_memory.cases();
}

bool lacks_records(const results::Result& result) {
  if (result.capture.complete || result.capture.reason == analysis::profiling_off) return false;
  return !result.benchmark || !result.capture.totals_exact;
}

const char* status_word(const results::Case& entry) {
  return entry.flaky() ? "flaky" : results::name_of(entry.shown().status());
}

std::string status_text(const results::Case& entry) {
  const char* status = results::name_of(entry.shown().status());
  if (!entry.flaky()) return status;
  const auto wrong = std::count_if(entry.attempts.begin(), entry.attempts.end(),
                                   [](const auto& attempt) { return attempt.went_wrong(); });
  return fmt::format("{} in {} of {} attempts", status, wrong, entry.attempts.size());
}

os::Strings age_notes(const results::Catalogue& catalogue) {
  const auto earlier = std::count_if(
      catalogue.cases.begin(), catalogue.cases.end(),
      [](const auto& entry) { return entry.earlier_run && !entry.shown().is_setup(); });
  os::Strings notes;
  if (earlier > 0) {
    notes.push_back(os::counted(earlier, "case is", "cases are") +
                    " from an earlier command than the newest, and marked so");
  }
  if (catalogue.outdated > 0) {
    notes.push_back(os::counted(catalogue.outdated, "attempt of an older run is",
                                "attempts of older runs are") +
                    " left out");
  }
  return notes;
}

}  // namespace gpuharness::report
