#include "tool/results/recorder.hpp"

#include "tool/results/chrome_trace.hpp"
#include "tool/results/retention.hpp"
#include "tool/results/trace_stream.hpp"

namespace gpuharness::results {
namespace {

using journal::Status;

constexpr std::size_t launches_shown = 5;

constexpr std::uint64_t largest_in_background = 256 << 10;

void object(Recorded& recorded, const std::string& why) {
  Result& result = recorded.attempt.result;
  if (!recorded.objection.empty()) recorded.objection += "\n";
  recorded.objection += why;
  result.failures.push_back({why, "", 0, result.totals.launches});
  if (!result.went_wrong()) result.status = Status::failed;
}

settings::Action action_for(const std::string& rule, const Result& result,
                            const settings::Rules& rules) {
  return rules.action(rule, os::Path(result.invocation.program).filename(), result.ref.name);
}

}  // namespace

void Recorded::add_finding(analysis::Finding finding, const settings::Rules& rules) {
  using settings::Action;
  const Action action = action_for(finding.rule, attempt.result, rules);
  if (action == Action::off) return;
  if (action == Action::fail) object(*this, finding.message + " [" + finding.rule + "]");
  if (action != Action::note) warnings.push_back(finding);
  attempt.result.findings.push_back(std::move(finding));
}

void Recorder::examine(Recorded& recorded, const journal::Scope& scope,
                       const journal::Names& names) {
  const Result& result = recorded.attempt.result;
  if (!settings_.profiling() || result.is_setup) return;
  // Without a stack, or debug information for it, the case itself is the place.
  const auto placed = [&](analysis::Finding finding) {
    const os::Frame* caller = os::caller_in(stacks_.of(finding.correlation, scope, names));
    const bool has_line = caller != nullptr && caller->line != 0;
    finding.file = has_line ? caller->file : result.file;
    finding.line = has_line ? caller->line : result.line;
    return finding;
  };
  for (auto& finding : analysis::find_problems(scope, names)) {
    recorded.add_finding(placed(std::move(finding)), settings_.rules);
  }
  if (is_program() || action_for("leak", result, settings_.rules) == settings::Action::off) return;
  if (auto suspect = analysis::suspect_leak(scope, names))
    recorded.suspected_leak = placed(*suspect);
}

Result Recorder::describe(const journal::Scope& scope, const journal::Names& names) const {
  const journal::ScopeBegin begin = scope.begin.value_or(journal::ScopeBegin{});
  Result result{.ref = {names.text(begin.name), begin.iteration, begin.seed, begin.first_seed,
                        cases_, first_case_},
                .is_setup = !scope.is_case(),
                .file = names.text(begin.file),
                .line = begin.line,
                .run = run_.id,
                .origin = run_.origin,
                .started_unix_ms = begin.unix_ms,
                .duration_ns = std::max(scope.end ? scope.end->time : scope.last_time, begin.time) -
                               begin.time,
                .capture = analysis::capture_state(scope, names, settings_.detail),
                .totals = analysis::totals(scope, names),
                .kernels = analysis::kernel_table(scope, names),
                .api = analysis::api_table(scope, names),
                .last_launches = analysis::last_launches(scope, names, launches_shown),
                .invocation = run_.invocation};
  if (!settings_.profiling())
    result.capture = {.complete = false, .reason = analysis::profiling_off};
  if (scope.is(journal::ScopeKind::timed_loop)) {
    const auto end = scope.end.value_or(journal::ScopeEnd{});
    result.benchmark = {run_.timing_pass ? "timing" : "capture", end.iterations, end.host_ns,
                        settings_.cold_l2 && settings_.profiling(), scope.repeats_busy_ns};
  }
  for (const auto& [ordinal, device] : names.devices)
    result.gpus.push_back(names.text(device.name));
  for (const auto& failure : scope.failures) {
    if (failure.is_break_request != 0) continue;
    result.failures.push_back({names.text(failure.message), names.text(failure.file), failure.line,
                               failure.launches_before});
  }
  return result;
}

void Recorder::blame(Recorded& recorded, const journal::Scope& scope, const journal::Names& names,
                     const Ending& ending) const {
  Result& result = recorded.attempt.result;
  if ((recorded.cut_short || is_program()) && result.went_wrong()) object(recorded, ending.cause);
  if (scope.fault) {
    result.fault = analysis::blame_fault(scope, names);
    object(recorded, "the device faulted with " + result.fault->error);
  } else if (result.status == Status::hung) {
    const bool timed = settings_.profiling() && settings_.detail != settings::Detail::launches &&
                       (!scope.work.empty() || scope.tally.launches == 0);
    result.fault = analysis::blame_hang(scope, names, timed, ending.stack, run_.invocation.program);
  }
}

void Recorder::apply_strict(Recorded& recorded) const {
  const Result& result = recorded.attempt.result;
  const bool expects_capture = settings_.strict && settings_.profiling() && settings_.use_cupti;
  // A benchmark's trace is meant to be cut to size.
  const bool enough = result.benchmark ? result.capture.totals_exact : result.capture.complete;
  if (expects_capture && !enough && result.status == Status::passed) {
    object(recorded, "GPUHARNESS_STRICT: the capture is incomplete: " + result.capture.reason);
  }
}

journal::Limits Recorder::limits(std::function<const journal::Names&()> names) const {
  // Stacks and arguments are looked up for a whole scope at once.
  if (!settings_.profiling() || settings_.detail == settings::Detail::full)
    return {settings_.max_events};
  return {settings_.max_events, [this, names = std::move(names)](const journal::Scope& scope) {
            return std::make_shared<TraceStream>(
                TraceEvents(names(), run_.invocation.program, scratch_),
                scope.begin ? scope.begin->time : 0,
                settings_.detail != settings::Detail::launches);
          }};
}

std::string Recorder::finish() {
  background_.finish();
  return background_.error();
}

void Recorder::save(Recorded& recorded, const journal::Scope& scope, const journal::Names& names) {
  const os::Path& folder = recorded.attempt.folder;
  Result& result = recorded.attempt.result;
  const bool may_fail = recorded.suspected_leak &&
                        action_for("leak", result, settings_.rules) == settings::Action::fail;
  std::shared_ptr<TraceFile> trace;
  if (settings_.profile == settings::Profile::on ||
      (settings_.profiling() && (result.went_wrong() || may_fail))) {
    trace = chrome_trace(scope, names, result,
                         settings_.detail == settings::Detail::full ? &stacks_ : nullptr, scratch_);
  }
  recorded.bytes = bytes_besides_trace + (trace ? trace->bytes() : 0);
  const auto kept_runs =
      result.ref.iteration == 0 && existing_ != Existing::kept ? settings_.keep_runs : std::nullopt;

  // The test process waits for its verdict, so it is not kept waiting for what cannot change that.
  const bool final =
      !result.went_wrong() && !recorded.armed && !recorded.suspected_leak && !settings_.strict;
  if (final && folder_works_ && recorded.bytes < largest_in_background &&
      background_.error().empty()) {
    if (trace) result.trace = trace->name();
    recorded.saved = true;
    return background_.add([attempt = recorded.attempt, trace, kept_runs]() mutable {
      create_directories(attempt.folder);
      if (trace) trace->commit(attempt.folder);
      attempt.save();
      if (kept_runs) keep_newest_runs(attempt.folder, *kept_runs);
    });
  }
  const auto succeeds = [&](const auto& write) {
    try {
      write();
      return true;
    } catch (const std::exception& error) {
      recorded.write_error = error.what();
      result.capture.complete = false;
      result.capture.reason += (result.capture.reason.empty() ? "" : "; ") + recorded.write_error;
      apply_strict(recorded);
      return false;
    }
  };
  if (!succeeds([&] { std::filesystem::create_directories(folder); })) return;
  if (trace && succeeds([&] { trace->commit(folder); })) result.trace = trace->name();
  recorded.saved = succeeds([&] { recorded.attempt.save(); });
  folder_works_ = recorded.write_error.empty() && existing_ != Existing::kept;
  if (recorded.saved && kept_runs) keep_newest_runs(folder, *kept_runs);
}

std::optional<Recorded> Recorder::record(journal::Scope& scope, const journal::Names& names,
                                         const Ending& ending) {
  const Status status = scope.end ? scope.end->status : ending.status;
  const bool own_work = scope.used_gpu() && !scope.is(journal::ScopeKind::between_loops);
  const bool eventful =
      own_work || !scope.failures.empty() || scope.fault || status != Status::passed;
  if (!scope.begin || (!scope.is_case() && !eventful)) return std::nullopt;
  if (!scope.end) {
    scope.gaps.push_back({ending.cause});
    scope.last_time = std::max(scope.last_time, ending.time);
  }
  if (scope.is_case() && cases_ == 0) first_case_ = names.text(scope.begin->name);

  Recorded recorded{.attempt = {{}, describe(scope, names)},
                    .scope = scope.id,
                    .cut_short = !scope.end,
                    .armed = !scope.failures.empty()};
  Result& result = recorded.attempt.result;
  result.status = status;
  if (result.is_setup && !result.failures.empty() && status == Status::passed) {
    result.status = Status::failed;
  }
  recorded.attempt.folder = attempt_folder(settings_.dir, result, scope.id);
  if (scope.is_case()) ++cases_;
  if (existing_ == Existing::kept && exists(recorded.attempt.result_file())) return std::nullopt;
  blame(recorded, scope, names, ending);
  examine(recorded, scope, names);
  apply_strict(recorded);
  if (settings_.profiling() || (settings_.batch && !result.is_setup) || result.went_wrong() ||
      !scope.failures.empty()) {
    save(recorded, scope, names);
  }
  return recorded;
}

}  // namespace gpuharness::results
