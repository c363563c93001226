#include "tool/replay/stop_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "tool/replay/first_bad_launch.hpp"
#include "tool/replay/hang_backtrace.hpp"

namespace gpuharness::replay {
namespace {

/// Gives a further line for the message that a failure did not recur, or nothing.
std::string advice_if_stored(const Diagnosis& diagnosis) {
  const bool applies =
      diagnosis.occasion == Occasion::debug && diagnosis.attempt.result.went_wrong();
  return applies ? std::string("\n") + advice_on_environment : "";
}

/// The stop is at the kernel's entry and not at the fault, because cuda-gdb misses a bad store that
/// is the last instruction of an optimised kernel.
StopPlan plan_for_fault(const Replayer& replayer, const Diagnosis& diagnosis) {
  const analysis::Fault& fault = *diagnosis.attempt.result.fault;
  const ReplayResult stepped = replayer.reproduce(&ReplayResult::faulted, protocol::pass::Step{});
  if (const auto why = stepped.why_case_did_not_run()) throw std::runtime_error(*why);
  if (!stepped.exit) throw std::runtime_error("the replay ran out of time");
  if (!stepped.faulted() || stepped.scope->fault->launch == 0) {
    throw std::runtime_error(
        "no launch faulted in the replay; `gpuharness debug` with --launch N "
        "or --kernel REGEX stops in a candidate" +
        (stepped.faulted() ? "" : advice_if_stored(diagnosis)));
  }
  std::string why = "the one that faults with " + fault.error;
  if (fault.line != 0) why += " at " + fault.file + ":" + std::to_string(fault.line);
  why += advice_at_faulting_launch;
  return {stepped.selection,
          debugger::stop_in(*stepped.scope, stepped.names, stepped.scope->fault->launch, why)};
}

StopPlan plan_for_hang(const results::Result& original) {
  if (original.fault->gpu_idle) {
    throw std::runtime_error("the case hung on the host, so there is no kernel to stop in");
  }
  const auto interrupt = interrupt_for_hang(original);
  return {Selection::case_alone, {interrupt.launch, describe_hung_kernel(original)}, interrupt};
}

/// The trial replay would hang too, so it is ended at the last launch that the case is known to
/// make.
StopPlan plan_for_launch_of_hung_case(const Replayer& replayer, const Diagnosis& diagnosis) {
  const results::Result& original = diagnosis.attempt.result;
  const protocol::pass::InterruptKernel end_early{
      .launch = original.totals.launches, .after_seconds = 0.01, .wait_for_earlier_work = false};
  const ReplayResult trial = replayer.run(Selection::case_alone, end_early);
  if (const auto why = trial.why_case_did_not_run()) throw std::runtime_error(*why);
  return {Selection::case_alone,
          debugger::choose_stop(*trial.scope, trial.names, diagnosis.stop, diagnosis.settings)};
}

bool goes_as_recorded(const results::Result& original, const ReplayResult& trial) {
  if (!trial.scope) return false;
  if (original.went_wrong()) return trial.needs_attention();
  return trial.scope->tally.launches == original.totals.launches;
}

/// Throws std::runtime_error if the case did not even begin.
ReplayResult run_trial(const Replayer& replayer, const results::Result& original) {
  ReplayResult trial = replayer.reproduce(
      [&](const ReplayResult& tried) { return goes_as_recorded(original, tried); },
      protocol::pass::Rerun{});
  if (trial.scope) return trial;
  const std::string ending = trial.exit ? trial.exit->describe() : "out of time";
  throw std::runtime_error("the replay did not reach the case (" + ending + "); it printed:\n" +
                           os::shorten(trial.output, 2000));
}

std::string why_nothing_failed(const results::Result& original, const ReplayResult& trial) {
  if (auto why = trial.why_case_did_not_run()) return *why;
  if (!original.went_wrong()) return "the case passes";
  if (trial.selection == Selection::case_alone) return "the failure did not recur";
  return "the failure did not recur, alone or in the original order";
}

/// The lower rank is the better stop: the earlier launch, and then the more exact place in it.
auto rank_as_stop(const analysis::Finding& finding) {
  return std::tuple(finding.launch, !analysis::explains_wrong_result(finding),
                    finding.thread.empty(), !finding.code_offset, finding.line == 0);
}

/// While a test runs, GPUHARNESS_DEBUG promises the launch after the failure, where there is one.
const analysis::Finding* wanted_finding(const ReplayResult& trial, const Diagnosis& diagnosis) {
  if (diagnosis.stop.any()) return nullptr;
  const bool keeps_next_launch =
      diagnosis.occasion != Occasion::debug &&
      debugger::stops_after_failure(*trial.scope, trial.names, diagnosis.settings);
  return keeps_next_launch ? nullptr : finding_to_stop_at(diagnosis.attempt.result.findings);
}

debugger::Stop stop_in_trial(const ReplayResult& trial, const Diagnosis& diagnosis) {
  std::string stale;
  if (const analysis::Finding* finding = wanted_finding(trial, diagnosis)) {
    if (auto stop = debugger::stop_at_finding(*trial.scope, trial.names, *finding)) {
      // The line of any other finding is that of the launch, on the host.
      if (!analysis::explains_wrong_result(*finding)) stop->destination = {};
      return *stop;
    }
    stale = fmt::format(
        "\nthe finding {} is not used, because the replay has no launch {} of its kernel; the "
        "program may have been rebuilt",
        finding->rule, finding->launch);
  }
  if (!diagnosis.stop.any() && !trial.needs_attention()) {
    throw std::runtime_error(
        why_nothing_failed(diagnosis.attempt.result, trial) +
        "; `gpuharness debug` with --launch N or --kernel REGEX stops in it anyway" + stale +
        advice_if_stored(diagnosis));
  }
  debugger::Stop stop =
      debugger::choose_stop(*trial.scope, trial.names, diagnosis.stop, diagnosis.settings);
  stop.description += stale;
  return stop;
}

StopPlan plan_from_trial(const ReplayResult& trial, const Diagnosis& diagnosis) {
  debugger::Stop stop = stop_in_trial(trial, diagnosis);
  if (!goes_as_recorded(diagnosis.attempt.result, trial)) {
    stop.description += "\nthe case does not go as it did in the recorded run";
  } else if (trial.selection == Selection::original_order) {
    stop.description += "\nit needs the cases before it, so they ran in the original order";
  }
  return {trial.selection, stop};
}

}  // namespace

protocol::Pass StopPlan::pass(const os::Path& arguments_file, os::Seconds time_limit) const {
  if (interrupt) {
    protocol::pass::InterruptKernel pass = *interrupt;
    // Otherwise the kernel that hangs may be that of an earlier launch.
    if (pass.wait_for_earlier_work) pass.arguments_file = arguments_file;
    return pass;
  }
  // The search looks at the clock only between its steps, and must then still reach the store.
  constexpr os::Seconds margin{30};
  return protocol::pass::StopAtLaunch{
      .launch = stop.launch,
      .arguments_file = arguments_file,
      .seek_seconds = stop.destination.is_first_entry() ? 0 : (time_limit + margin).count()};
}

bool needs_debugger_replay(const Diagnosis& diagnosis) {
  if (diagnosis.occasion == Occasion::debug) return true;
  if (diagnosis.occasion != Occasion::after_verdict) return false;
  if (diagnosis.settings.debug == settings::Debug::off) return false;
  // A live stop comes at a launch after the failure, so it never shows a fault or a hang.
  return diagnosis.attempt.result.fault ||
         (diagnosis.scope->break_requested && !diagnosis.debugged_live);
}

bool stops_at_explanation(const Diagnosis& diagnosis) {
  const results::Result& result = diagnosis.attempt.result;
  if (!needs_debugger_replay(diagnosis) || diagnosis.stop.any()) return false;
  if (result.fault || result.failures.empty()) return false;
  if (diagnosis.occasion == Occasion::debug) return true;
  const std::uint64_t launches_before = result.failures.front().launches_before;
  const bool only_clean_up_follows =
      std::any_of(result.failures.begin(), result.failures.end(), [&](const auto& failure) {
        return failure.fatal && failure.launches_before == launches_before;
      });
  if (only_clean_up_follows || launches_before >= result.totals.launches) return true;
  // The result does not tell whether the launches after the failure are all of helper kernels.
  return !diagnosis.settings.helper_kernels.empty();
}

const analysis::Finding* finding_to_stop_at(const analysis::Findings& findings) {
  const bool has_cause = std::any_of(findings.begin(), findings.end(), [](const auto& finding) {
    return analysis::is_explanation(finding) && finding.launch != 0;
  });
  const analysis::Finding* earliest = nullptr;
  for (const auto& finding : findings) {
    const bool may_be_related =
        names_first_bad_launch(finding) && (!has_cause || finding.confirmed.value_or(true));
    if (!(may_be_related || analysis::is_explanation(finding)) || finding.launch == 0) continue;
    if (earliest == nullptr || rank_as_stop(finding) < rank_as_stop(*earliest)) earliest = &finding;
  }
  return earliest;
}

StopPlan plan_stop(const Replayer& replayer, const Diagnosis& diagnosis) {
  if (diagnosis.planned_stop != nullptr) return *diagnosis.planned_stop;
  const results::Result& original = diagnosis.attempt.result;
  if (original.fault && !diagnosis.stop.any()) {
    if (!original.fault->process.empty()) {
      throw std::runtime_error(
          "the debugger cannot follow the case into its child, " + original.fault->process +
          "; `gpuharness run` on the child's own command gives a case to debug");
    }
    if (original.fault->is_hang()) return plan_for_hang(original);
    return plan_for_fault(replayer, diagnosis);
  }
  if (original.status == journal::Status::hung) {
    return plan_for_launch_of_hung_case(replayer, diagnosis);
  }
  return plan_from_trial(run_trial(replayer, original), diagnosis);
}

}  // namespace gpuharness::replay
