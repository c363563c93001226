#include "tool/report/overview.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "tool/report/terminal.hpp"
#include "tool/report/units.hpp"

namespace gpuharness::report {
namespace {

Overview::Cases tests_with_largest(std::uint64_t analysis::Totals::*total,
                                   const results::Catalogue& catalogue) {
  constexpr std::size_t most_listed = 3;
  Overview::Cases cases;
  for (const auto& entry : catalogue.cases) {
    const auto& result = entry.result();
    if (!result.is_setup && !result.benchmark && result.totals.*total > 0) cases.push_back(&entry);
  }
  std::stable_sort(cases.begin(), cases.end(), [&](auto* a, auto* b) {
    return a->result().totals.*total > b->result().totals.*total;
  });
  cases.resize(std::min(cases.size(), most_listed));
  return cases;
}

std::string headline_of(const results::Catalogue& catalogue) {
  std::map<std::string, std::size_t> count_by_status;
  std::size_t cases = 0;
  std::uint64_t gpu_ns = 0;
  for (const auto& entry : catalogue.cases) {
    const auto& result = entry.result();
    gpu_ns += result.totals.gpu_ns;
    if (!result.is_setup) {
      ++cases;
      ++count_by_status[status_word(entry)];
    } else if (result.went_wrong()) {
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
  const os::Strings models = gpu_models(catalogue);
  if (!models.empty()) line += " on " + os::join(models, ", ");
  return line;
}

}  // namespace

Overview::Overview(const results::Catalogue& catalogue)
    : headline(headline_of(catalogue)),
      slowest(tests_with_largest(&analysis::Totals::gpu_ns, catalogue)),
      most_memory(tests_with_largest(&analysis::Totals::peak_device_bytes, catalogue)) {
  for (const auto& entry : catalogue.cases) {
    const auto& result = entry.result();
    if (result.went_wrong()) went_wrong.push_back(&entry);
    const bool was_cut_short = result.fault || result.status == journal::Status::crashed;
    if (!was_cut_short && lacks_records(result))
      incomplete[result.capture.reason].push_back(&entry);
    std::set<std::string> rules;
    for (const auto& finding : result.findings) {
      if (!is_unconfirmed(finding)) rules.insert(finding.rule);
    }
    for (const auto& finding : result.findings) {
      if (finding.line == 0 || !settings::is_of_kind(finding.rule, settings::RuleKind::error))
        continue;
      Cases& cases = errors_by_line[finding.rule + " at " + finding.place()];
      if (cases.empty() || cases.back() != &entry) cases.push_back(&entry);
    }
    for (const auto& rule : rules) ++cases_with_finding[rule];
  }
}

bool lacks_records(const results::Result& result) {
  if (result.capture.complete || result.capture.reason == analysis::profiling_off) return false;
  return !result.benchmark || !result.capture.totals_exact;
}

const char* status_word(const results::Case& entry) {
  return entry.flaky() ? "flaky" : results::name_of(entry.result().status);
}

std::string status_text(const results::Case& entry) {
  const char* status = results::name_of(entry.result().status);
  if (!entry.flaky()) return status;
  const auto wrong = std::count_if(entry.attempts.begin(), entry.attempts.end(),
                                   [](const auto& attempt) { return attempt.result.went_wrong(); });
  return fmt::format("{} in {} of {} attempts", status, wrong, entry.attempts.size());
}

os::Strings age_notes(const results::Catalogue& catalogue) {
  const auto earlier = std::count_if(catalogue.cases.begin(), catalogue.cases.end(),
                                     [](const auto& entry) { return entry.earlier_run; });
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

os::Strings gpu_models(const results::Catalogue& catalogue) {
  std::set<std::string> models;
  for (const auto& entry : catalogue.cases) {
    models.insert(entry.result().gpus.begin(), entry.result().gpus.end());
  }
  return {models.begin(), models.end()};
}

}  // namespace gpuharness::report
