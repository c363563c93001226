// Explains a shaken failure. This pass replays the case with less and less shaking, until one
// disturbance is left. docs/shaking.md describes the method.
#include "tool/replay/shaken/shaken_failure.hpp"

#include <unistd.h>

#include <algorithm>

#include "common/protocol/packing.hpp"
#include "tool/replay/pass.hpp"
#include "tool/replay/shaken/access_location.hpp"
#include "tool/replay/shaken/reduction_text.hpp"
#include "tool/support/signals.hpp"

namespace gpuharness::replay {
namespace {

/// A changed pattern is a finding of its own, and so no failure here.
bool has_failed(const ReplayResult& replay) {
  const journal::Scope& scope = *replay.scope;
  if (scope.fault || scope.first_failure_after) return true;
  return scope.end ? scope.end->status == journal::Status::failed : !replay.exit->ok();
}

/// Throws std::runtime_error if the replay shows nothing about the case.
Trial run_trial(const Replayer& replayer, protocol::pass::Reshake request) {
  const os::ScratchDir scratch;
  const os::Path report = scratch.path() / "conflicts";
  request.report_file = report;
  const ReplayResult replay = replayer.run(Selection::case_alone, request);
  if (!replay.exit) throw std::runtime_error("the replays ran out of time");
  if (const auto why = replay.why_case_did_not_run()) throw std::runtime_error(*why);

  Trial trial{has_failed(replay)};
  for (const journal::Disturbance& step : replay.scope->disturbances) {
    trial.steps.push_back({step, step.name != 0 ? replay.names.kernel(step.name) : "",
                           replay.names.text(step.stack)});
  }
  std::stable_sort(trial.steps.begin(), trial.steps.end(),
                   [](const auto& a, const auto& b) { return a.number < b.number; });
  if (exists(report))
    trial.conflicts = protocol::unpack<protocol::Conflicts>(os::read_file(report));
  return trial;
}

class ShakenFailure : public ReplayPass {
 public:
  bool applies(const Diagnosis& diagnosis) const override {
    const bool is_wanted =
        diagnosis.occasion == Occasion::after_program || diagnosis.occasion == Occasion::triage;
    return is_wanted && awaits_reduction(diagnosis.attempt.result);
  }

  std::optional<Quota> quota(const Diagnosis& /*diagnosis*/) const override {
    return Quota{"shaken", os::Seconds(3)};
  }

  void run(Diagnosis& diagnosis) const override {
    const results::Result& result = diagnosis.attempt.result;
    if (diagnosis.occasion == Occasion::after_program) {
      os::say(STDOUT_FILENO, "replaying " + result.ref.name +
                                 " in fresh processes, to find the disturbance that fails it");
    }
    try {
      const Replayer replayer(result, diagnosis.settings, diagnosis.time_limit);
      const Reduction reduction =
          reduce_shaking(result.recorded_settings().shakes,
                         [&](const auto& request) { return run_trial(replayer, request); });
      auto described = describe(reduction, result);
      if (reduction.kinds == std::set{settings::Shake::bounds}) {
        // The case has read the pattern, or else it minds where its memory lies.
        if (auto read = locate_access(result, replayer, Selection::case_alone, {}).finding)
          described = *read;
      }
      if (const auto* finding = std::get_if<analysis::Finding>(&described))
        return diagnosis.add_finding(*finding);
      diagnosis.remarks.push_back(std::get<std::string>(described));
    } catch (const std::exception& error) {
      if (support::interrupted() && diagnosis.occasion == Occasion::triage) throw;
      skip(diagnosis, error.what());
    }
  }

  void skip(Diagnosis& diagnosis, const std::string& why) const override {
    diagnosis.remarks.push_back("the failure was not traced to a disturbance: " + why);
  }
};

const Registration<ShakenFailure> shaken_failure(35);

}  // namespace

bool awaits_reduction(const results::Result& result) {
  const bool is_explained =
      std::any_of(result.findings.begin(), result.findings.end(), [&](const auto& finding) {
        const bool is_the_failure =
            !result.failures.empty() && result.failures[0].message.starts_with(finding.message);
        return is_the_failure || settings::is_of_kind(finding.rule, settings::RuleKind::error);
      });
  return result.went_wrong() && result.status != journal::Status::hung && !result.benchmark &&
         !is_explained && !analysis::has_children(result.capture) &&
         result.recorded_settings().shaking();
}

bool has_race(const results::Result& result) {
  return std::any_of(result.findings.begin(), result.findings.end(),
                     [](const auto& finding) { return finding.rule == "race"; });
}

}  // namespace gpuharness::replay
