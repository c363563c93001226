#include "tool/results/scope_analyser.hpp"

#include <algorithm>

#include "common/debuginfo/elf_file.hpp"
#include "common/debuginfo/mapped_file.hpp"
#include "tool/analysis/leaks.hpp"
#include "tool/analysis/refused_launches.hpp"
#include "tool/frameworks/driver.hpp"
#include "tool/results/bad_access.hpp"

namespace gpuharness::results {
namespace {

constexpr std::size_t last_launches_in_result = 5;

/// Whether a stretch of set-up deserves a result. GPU work between a benchmark's timed loops is
/// routine, so it alone does not count.
bool is_eventful_setup(const journal::Scope& scope, const Evidence& evidence) {
  const bool used_gpu = scope.used_gpu() && !scope.is(journal::ScopeKind::between_loops);
  return used_gpu || !scope.failures.empty() || scope.fault || !scope.bad_accesses.empty() ||
         std::ranges::any_of(scope.children,
                             [](auto& child) { return child.records.fault.has_value(); }) ||
         judge(evidence).status != journal::Status::passed;
}

std::uint64_t scope_duration_ns(const journal::Scope& scope) {
  const std::uint64_t end = scope.end ? scope.end->time : scope.last_time;
  return std::max(end, scope.begin->time) - scope.begin->time;
}

std::uint64_t batch_size_of(const protocol::Invocation& invocation) {
  return frameworks::driver_for(invocation).cases_of_batch(invocation.arguments).size();
}

}  // namespace

ScopeAnalyser::ScopeAnalyser(const RunInfo& run, const settings::Settings& settings,
                             CallStacks& stacks)
    : run_(run),
      settings_(settings),
      stacks_(stacks),
      batch_size_(settings.batch ? batch_size_of(run.invocation) : 0) {}

std::optional<JudgedScope> ScopeAnalyser::describe(journal::Scope& scope,
                                                   const journal::Names& names,
                                                   const ProcessFate& process, bool has_findings) {
  if (!scope.begin) return std::nullopt;
  if (!scope.end && process.kind == ProcessFate::Kind::killed_for_restart) return std::nullopt;
  Evidence evidence = evidence_from(scope, process);
  if (!scope.is_case() && !has_findings && !is_eventful_setup(scope, evidence)) return std::nullopt;
  if (!scope.end) {
    scope.gaps.push_back({process.description});
    scope.last_time = std::max(scope.last_time, process.time);
  }
  if (scope.is_case() && earlier_cases_ == 0) first_case_ = names.text(scope.begin->name);

  JudgedScope judged{.id = scope.id,
                     .attempt = {.result = result_from(scope, names)},
                     .evidence = std::move(evidence),
                     .break_requested = !scope.failures.empty()};
  add_libraries(judged.attempt.result, names);
  if (!scope.counted_functions.empty())
    judged.lines = std::make_shared<analysis::LineProfile>(analysis::line_profile(scope, names));
  const Result& result = judged.attempt.result;
  judged.attempt.folder = attempt_folder(settings_.dir, result, scope.id);
  judged.evidence.assertion_failed = !result.failures.empty();
  judged.evidence.capture_complete = result.capture.complete;
  judged.evidence.totals_exact = result.capture.totals_exact;
  judged.evidence.capture_gaps = result.capture.reason;
  judged.evidence.capture_expected =
      settings_.profiling() && settings_.use_cupti && settings_.rival_of_cupti() == nullptr;
  if (scope.is_case()) ++earlier_cases_;
  return judged;
}

void ScopeAnalyser::add_libraries(Result& result, const journal::Names& names) {
  for (const journal::TextId library : names.libraries) {
    const std::string& path = names.text(library);
    const auto [known, is_new] = has_device_code_.try_emplace(library);
    if (is_new) {
      const debuginfo::MappedFile file(path);
      known->second = debuginfo::ElfFile(file.content()).section(".nv_fatbin") != nullptr;
    }
    if (known->second) result.libraries.push_back(path);
  }
}

void ScopeAnalyser::apply_rules(JudgedScope& judged, const journal::Scope& scope,
                                const journal::Names& names) {
  add_fault(judged, scope, names);
  if (settings_.shaking()) add_findings_of_shaking(judged, scope, names);
  if (settings_.profiling() && scope.is_case()) add_findings(judged, scope, names);
}

Evidence ScopeAnalyser::evidence_from(const journal::Scope& scope,
                                      const ProcessFate& process) const {
  Evidence evidence{
      .is_case = scope.is_case(),
      .program_is_the_case = frameworks::driver_for(run_.invocation).program_is_the_case(),
      .process = process,
      .strict = settings_.strict,
      .totals_suffice = scope.is(journal::ScopeKind::timed_loop)};
  if (scope.end) evidence.reported_status = scope.end->status;
  return evidence;
}

Result ScopeAnalyser::result_from(const journal::Scope& scope, const journal::Names& names) const {
  const journal::ScopeBegin& begin = *scope.begin;
  Result result{.ref = {names.text(begin.name), begin.iteration, begin.seed, begin.first_seed,
                        earlier_cases_, first_case_},
                .is_setup = !scope.is_case(),
                .file = names.text(begin.file),
                .line = begin.line,
                .run = run_.id,
                .origin = run_.origin,
                .started_unix_ms = begin.unix_ms,
                .duration_ns = scope_duration_ns(scope),
                .driver = run_.driver,
                .build = run_.build,
                .capture = analysis::capture_state(scope, names, settings_.detail,
                                                   settings_.rival_of_cupti() == nullptr),
                .totals = analysis::totals(scope, names),
                .kernels = analysis::kernel_table(scope, names),
                .api = analysis::api_table(scope, names),
                .counters = analysis::measured_launches(scope, names),
                .host_threads = scope.tally.threads.size(),
                .last_launches = analysis::last_launches(scope, names, last_launches_in_result),
                .invocation = run_.invocation,
                .batch_size = batch_size_};
  if (!settings_.profiling()) {
    result.capture = {
        .complete = false, .reason = analysis::profiling_off, .notes = result.capture.notes};
  }
  if (scope.is(journal::ScopeKind::timed_loop)) {
    const auto end = scope.end.value_or(journal::ScopeEnd{});
    result.benchmark = {run_.timing_pass ? "timing" : "capture", end.iterations, end.host_ns,
                        settings_.cold_l2 && settings_.profiling(), scope.repeats_busy_ns};
  }
  for (const auto& [ordinal, device] : names.devices) {
    result.gpus.push_back(names.text(device.name));
  }
  for (const auto& failure : scope.failures) {
    if (failure.is_break_request != 0) continue;
    result.failures.push_back({names.text(failure.message), names.text(failure.file), failure.line,
                               failure.launches_before, failure.is_fatal != 0});
  }
  return result;
}

void ScopeAnalyser::add_fault(JudgedScope& judged, const journal::Scope& scope,
                              const journal::Names& names) const {
  Result& result = judged.attempt.result;
  if (scope.fault) {
    result.fault = analysis::blame_fault(scope, names);
    judged.evidence.device_fault = result.fault->error;
  } else if (add_fault_of_child(judged, scope, names)) {
    judged.evidence.device_fault = result.fault->error + " in the child " + result.fault->process;
  } else if (judge(judged.evidence).status == journal::Status::hung) {
    const bool times_recorded = settings_.profiling() && settings_.has_device_records() &&
                                settings_.rival_of_cupti() == nullptr;
    const bool times_delivered = !scope.work.empty() || scope.tally.launches == 0;
    const protocol::HangEvidence& hang = judged.evidence.process.hang;
    result.fault =
        analysis::blame_hang(scope, names, times_recorded && times_delivered,
                             {hang.stack, hang.waits_for_device}, run_.invocation.program);
  }
}

/// A test may expect its child to fault, as a death test does. So if the child has failed for
/// the test to see, the verdict is left to the test.
bool ScopeAnalyser::add_fault_of_child(JudgedScope& judged, const journal::Scope& scope,
                                       const journal::Names& names) const {
  const journal::Status status = judge(judged.evidence).status;
  const bool went_wrong = status != journal::Status::passed && status != journal::Status::skipped;
  for (const journal::ChildScope& child : scope.children) {
    if (!child.records.fault) continue;
    analysis::Fault fault = analysis::blame_fault(child.records, names);
    fault.process = child.title;
    if (went_wrong || !child.has_failed) {
      judged.attempt.result.fault = std::move(fault);
      return true;
    }
    std::string message = "the child " + child.title + " faulted with " + fault.error;
    if (!fault.candidates.empty())
      message += "; its last launch was of " + analysis::KernelLabels().of(fault.candidates[0]);
    judged.add_finding({.rule = "child-fault", .message = message}, JudgedScope::FoundBy::analysis,
                       settings_.rules);
  }
  return false;
}

void ScopeAnalyser::add_findings_of_shaking(JudgedScope& judged, const journal::Scope& scope,
                                            const journal::Names& names) const {
  constexpr std::size_t most_bad_accesses = 8;
  HostCalls calls(judged.attempt.result);
  const auto add = [&](analysis::Finding finding) {
    judged.add_finding(std::move(finding), JudgedScope::FoundBy::analysis, settings_.rules);
  };
  // A loop makes the same mistake with many allocations.
  std::set<std::tuple<journal::TextId, journal::TextId, std::uint16_t>> seen;
  for (const journal::BadAccess& access : scope.bad_accesses) {
    if (seen.size() < most_bad_accesses &&
        seen.emplace(access.allocated_at, access.copied_at, access.is_freed).second)
      add(bad_access_finding(access, names, calls));
  }
  for (auto& [finding, stack] : analysis::ignored_refusals(scope, names)) {
    place_at_caller(finding, {calls.in(names.text(stack)).frame}, judged.attempt.result);
    add(std::move(finding));
  }
}

void ScopeAnalyser::add_findings(JudgedScope& judged, const journal::Scope& scope,
                                 const journal::Names& names) {
  const Result& result = judged.attempt.result;
  for (auto& finding : analysis::apply_rules(scope, names)) {
    if (finding.line == 0)
      place_at_caller(finding, stacks_.of(finding.correlation, scope, names), result);
    judged.add_finding(std::move(finding), JudgedScope::FoundBy::analysis, settings_.rules);
  }
  judged.may_leak =
      analysis::may_leak(scope) && frameworks::driver_for(run_.invocation).can_check_leaks() &&
      judged.action_for(analysis::leak_rule, settings_.rules) != settings::Action::off;
}

}  // namespace gpuharness::results
