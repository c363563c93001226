#include "tool/supervisor/progress.hpp"

#include "tool/report/terminal.hpp"

namespace gpuharness::supervisor {
namespace {

using protocol::Phase;
using protocol::ResultPart;

ResultPart objection_part(const results::Recorded& recorded) {
  const auto& result = recorded.attempt.result;
  return {.file = result.file,
          .line = result.line == 0 ? -1 : static_cast<int>(result.line),
          .message = result.ref.name + ": " + recorded.objection +
                     (result.fault ? "\n" + report::fault_lines(*result.fault) : "")};
}

/// For a scope that the framework never reported on.
protocol::CaseResult outcome_from(const results::Result& result) {
  protocol::CaseResult outcome{
      .name = result.ref.name,
      .start_ms = static_cast<std::int64_t>(result.started_unix_ms),
      .elapsed_ms = static_cast<std::int64_t>(result.duration_ns / 1'000'000)};
  for (const auto& failure : result.failures) {
    if (failure.file.empty()) continue;  // The harness's own, which objection_part gives in full.
    outcome.parts.push_back(
        {ResultPart::Type::failure, failure.file, static_cast<int>(failure.line), failure.message});
  }
  if (result.status == journal::Status::skipped) outcome.parts.push_back({ResultPart::Type::skip});
  return outcome;
}

}  // namespace

void Progress::process_began() {
  resume_.resumed = advanced_;
  failed_unseen_ = failed_unseen_ || resume_.resumed;
  advanced_ = false;
  phase_ = {};
}

void Progress::iteration_began(const protocol::IterationBegan& began) {
  iteration_ = began;
  resume_.iterations = began.iterations < 0 ? began.iterations : began.iterations - began.iteration;
  if (began.iteration == 0) return;
  resume_.cases.clear();
  resume_.suites.clear();
}

void Progress::phase_began(const protocol::PhaseBegan& began) { phase_ = began; }

void Progress::case_ended(const results::Recorded* recorded,
                          std::optional<protocol::CaseResult> outcome,
                          const protocol::Verdict& verdict) {
  if (!outcome) outcome = outcome_from(recorded->attempt.result);
  if (recorded != nullptr) {
    const bool wrong = recorded->attempt.result.went_wrong();
    if (!recorded->objection.empty() || (wrong && outcome->parts.empty())) {
      outcome->parts.push_back(objection_part(*recorded));
    }
    if (wrong && iteration_.stops_at_failure) give_up("");
    if (wrong && recorded->attempt.result.invocation.framework == protocol::framework::program)
      failed_unseen_ = true;
  }
  for (const auto& [name, value] : verdict.properties) {
    outcome->properties.insert(outcome->properties.end(), {name, value});
  }
  resume_.cases.push_back(std::move(*outcome));
  phase_.phase = Phase::suite_tear_down;
  advanced_ = true;
  ++cases_run_;
}

void Progress::setup_failed(const results::Recorded& recorded, bool fatal) {
  protocol::CaseResult outcome = outcome_from(recorded.attempt.result);
  if (!recorded.objection.empty()) outcome.parts.push_back(objection_part(recorded));
  if (recorded.attempt.result.fault) failed_unseen_ = true;
  if (fatal && phase() == Phase::suite_set_up) {
    outcome.name = phase_.name;
    resume_.suites.push_back(std::move(outcome));
    advanced_ = true;
  } else {
    auto& parts = resume_.outside_cases.parts;
    parts.insert(parts.end(), outcome.parts.begin(), outcome.parts.end());
  }
}

void Progress::give_up(const std::string& why) {
  resume_.summary_only = true;
  resume_.iterations = 1;
  if (!why.empty()) resume_.outside_cases.parts.push_back({.message = why});
}

}  // namespace gpuharness::supervisor
