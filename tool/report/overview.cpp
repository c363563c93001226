#include "tool/report/overview.hpp"

#include <fmt/format.h>

#include <set>

#include "tool/report/units.hpp"

namespace gpuharness::report {
namespace {

Overview::Cases largest(const results::Catalogue& catalogue,
                        std::uint64_t analysis::Totals::*figure) {
  Overview::Cases cases;
  for (const auto& each : catalogue.cases) {
    const auto& result = each.result();
    if (!result.is_setup && !result.benchmark && result.totals.*figure > 0) cases.push_back(&each);
  }
  std::stable_sort(cases.begin(), cases.end(), [&](auto* a, auto* b) {
    return a->result().totals.*figure > b->result().totals.*figure;
  });
  cases.resize(std::min<std::size_t>(cases.size(), 3));
  return cases;
}

std::string headline_of(const results::Catalogue& catalogue) {
  std::map<std::string, std::size_t> counts;
  std::set<std::string> gpus;
  std::size_t cases = 0;
  std::uint64_t gpu_ns = 0;
  for (const auto& each : catalogue.cases) {
    const auto& result = each.result();
    gpu_ns += result.totals.gpu_ns;
    gpus.insert(result.gpus.begin(), result.gpus.end());
    if (!result.is_setup) ++cases;
    if (!result.is_setup) ++counts[each.flaky() ? "flaky" : results::name_of(result.status)];
    if (result.is_setup && result.went_wrong()) ++counts["failed in set-up"];
  }
  os::Strings parts;
  for (const auto* kind :
       {"failed", "crashed", "hung", "flaky", "passed", "skipped", "failed in set-up"}) {
    if (counts.contains(kind)) parts.push_back(fmt::format("{} {}", counts[kind], kind));
  }
  std::string line =
      os::counted(cases, "case", "cases") + (parts.empty() ? "" : ": ") + os::join(parts, ", ");
  if (gpu_ns > 0) line += "; GPU busy " + duration_text(gpu_ns);
  return gpus.empty() ? line : line + " on " + os::join({gpus.begin(), gpus.end()}, ", ");
}

}  // namespace

Overview::Overview(const results::Catalogue& catalogue)
    : headline(headline_of(catalogue)),
      slowest(largest(catalogue, &analysis::Totals::gpu_ns)),
      hungriest(largest(catalogue, &analysis::Totals::peak_device_bytes)) {
  for (const auto& each : catalogue.cases) {
    const auto& result = each.result();
    if (result.went_wrong()) wrong.push_back(&each);
    const bool died = result.fault || result.status == journal::Status::crashed;
    if (!died && lacks_records(result)) {
      incomplete[result.capture.reason].push_back(&each);
    }
    std::set<std::string> rules;
    for (const auto& finding : result.findings) rules.insert(finding.rule);
    for (const auto& rule : rules) ++cases_with_finding[rule];
  }
}

bool lacks_records(const results::Result& result) {
  return !result.capture.complete && result.capture.reason != analysis::profiling_off &&
         !(result.benchmark && result.capture.totals_exact);
}

std::string status_text(const results::Case& each) {
  const std::string status = results::name_of(each.result().status);
  const auto wrong = std::count_if(each.attempts.begin(), each.attempts.end(),
                                   [](const auto& attempt) { return attempt.result.went_wrong(); });
  return each.flaky() ? fmt::format("{} in {} of {} attempts", status, wrong, each.attempts.size())
                      : status;
}

os::Strings age_notes(const results::Catalogue& catalogue) {
  const auto earlier = std::count_if(catalogue.cases.begin(), catalogue.cases.end(),
                                     [](const auto& each) { return each.earlier_run; });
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
