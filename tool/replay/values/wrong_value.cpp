// Explains a failed assertion. This pass finds the element of device memory that the assertion
// rejected, and then the store that wrote it. docs/wrong-results.md describes the method.
#include "tool/replay/values/wrong_value.hpp"

#include <unistd.h>

#include <algorithm>

#include "tool/replay/shaken/shaken_failure.hpp"
#include "tool/replay/stop_plan.hpp"
#include "tool/replay/values/experiments.hpp"
#include "tool/replay/values/explanation.hpp"
#include "tool/support/signals.hpp"

namespace gpuharness::replay {
namespace {

bool failed_on_numbers(const results::Result& result) {
  if (result.status != journal::Status::failed || result.fault || result.benchmark ||
      result.failures.empty())
    return false;
  // A stored message may have been cut off before a container matcher's actual values.
  const std::string& message = result.failures[0].message;
  const bool is_cut =
      message.starts_with("Value of: ") && message.find("  Actual: ") == std::string::npos;
  return is_cut || !operands_in(message).empty();
}

bool has_explanation(const results::Result& result) {
  return std::any_of(result.findings.begin(), result.findings.end(), is_explanation);
}

/// Why no element was found, from the searches for all operands.
std::string why_no_element(const std::vector<ElementSearch>& searches,
                           const trace::Report& survey) {
  const auto any = [&](bool ElementSearch::*flag) {
    return std::any_of(searches.begin(), searches.end(),
                       [&](const auto& each) { return each.*flag; });
  };
  std::string why = "no data that came from the device holds the printed value";
  if (any(&ElementSearch::had_candidates))
    why = "device data holds the printed value, but altering that data does not change the failure";
  if (any(&ElementSearch::is_inconclusive))
    why =
        "altering the device data that holds the printed value did not show which element is read";
  if (any(&ElementSearch::is_computed)) why = "the printed value depends on several elements";
  if (survey.lacks_handovers)
    why += "; only the newest GPUHARNESS_SCAN_MB of that data was searched";
  return why +
         ". If the host computes the value from results, `gpuharness triage --against` compares "
         "with a good build";
}

/// One attempt at explaining a result.
class Inquiry {
 public:
  explicit Inquiry(Diagnosis& diagnosis)
      : diagnosis_(diagnosis),
        result_(diagnosis.attempt.result),
        replayer_(result_, diagnosis.settings, diagnosis.time_limit) {}

  /// Throws std::runtime_error, which says why there is no explanation.
  analysis::Findings run() {
    show_progress("finding the element that the assertion rejected");
    const trace::Report survey = take_survey();
    const std::vector<Operand> operands = operands_in(survey.message);
    std::vector<ElementSearch> searches;
    std::vector<Traced> traced;
    for (const Operand& operand : operands) {
      if (const auto& element = searches.emplace_back(find_element(run_, survey, operand)).element)
        traced.push_back({operand, *element});
    }
    if (traced.empty()) throw std::runtime_error(why_no_element(searches, survey));

    show_progress("finding the store that wrote it");
    for (auto& [operand, element, history] : traced)
      history = history_of(element, run_, recurrence(survey, operand, element));
    // A reference that the host has computed may lie in pinned memory, or come back from the
    // device.
    if (traced.size() == 2 &&
        traced[0].history.involves_kernel() != traced[1].history.involves_kernel())
      std::erase_if(traced, [](const Traced& each) { return !each.history.involves_kernel(); });
    return findings_of(traced, survey);
  }

 private:
  struct Traced {
    Operand operand;
    Element element;
    History history;
  };

  analysis::Findings findings_of(const std::vector<Traced>& traced,
                                 const trace::Report& survey) const {
    StoreText text(result_);
    analysis::Findings findings;
    for (const auto& [operand, element, history] : traced) {
      findings.push_back(
          explain(operand, element, history, traced.size() > 1, text, diagnosis_.settings));
      if (survey.has_several_threads)
        findings.back().details.emplace_back(
            "several host threads launch kernels, so launch numbers may differ from run to run");
      if (differs_from_recorded(operand))
        findings.back().details.emplace_back(
            "the failure varies from run to run, and this is that of a replay");
    }
    return findings;
  }

  bool differs_from_recorded(const Operand& operand) const {
    const auto text_of = [](const Operand& each) { return each.value ? each.value->text : ""; };
    const auto recorded = operands_in(result_.failures[0].message);
    return std::any_of(recorded.begin(), recorded.end(), [&](const Operand& other) {
      return other.side == operand.side &&
             (other.index != operand.index || text_of(other) != text_of(operand));
    });
  }

  void show_progress(const char* activity) const {
    if (diagnosis_.occasion != Occasion::after_program) os::say(STDOUT_FILENO, activity);
  }

  std::optional<trace::Report> survey_of(Selection selection) {
    run_ = traces_through(replayer_, selection);
    auto survey = run_({.keeps_handovers = true});
    const results::FailureNote& recorded = result_.failures[0];
    const bool recurs = survey && survey->failed &&
                        survey->line == static_cast<int>(recorded.line) &&
                        os::Path(survey->file).filename() == os::Path(recorded.file).filename();
    return recurs ? survey : std::nullopt;
  }

  trace::Report take_survey() {
    auto survey = survey_of(Selection::case_alone);
    const bool may_need_others = !survey && replayer_.has_earlier_cases();
    if (may_need_others && diagnosis_.may_run_earlier_cases()) {
      replayer_.announce_earlier_cases();
      survey = survey_of(Selection::original_order);
    } else if (may_need_others) {
      throw std::runtime_error(
          "the failure did not recur in a replay of the case alone; `gpuharness triage` can run "
          "the earlier cases too");
    }
    if (survey) return std::move(*survey);
    diagnosis_.failure_did_not_recur = true;
    throw std::runtime_error(
        "the failure did not recur in a replay, which waits after each copy to the host");
  }

  /// A sum of floats may differ from run to run. It is enough that the replay's own assertion
  /// prints what the element held in that replay.
  static Recurs recurrence(const trace::Report& survey, const Operand& operand,
                           const Element& element) {
    return [&](const trace::Report& replay) {
      if (!replay.watch.is_complete) return false;
      const auto seen = same_operand_in(replay, survey, operand);
      if (!seen || seen->context != operand.context || seen->index != operand.index) return false;
      const auto printed =
          seen->value ? BitPattern::of(*seen->value, element.format) : std::nullopt;
      const std::string& value = replay.watch.value;
      return printed ? value.size() == printed->width() && printed->matches(value.data())
                     : value == element.bytes;
    };
  }

  Diagnosis& diagnosis_;
  const results::Result& result_;
  const Replayer replayer_;
  RunTrace run_;
};

class WrongValue : public ReplayPass {
 public:
  bool applies(const Diagnosis& diagnosis) const override {
    const results::Result& result = diagnosis.attempt.result;
    if (has_race(result)) return false;
    if (diagnosis.occasion == Occasion::triage) return failed_on_numbers(result);
    const bool is_wanted =
        (diagnosis.occasion == Occasion::after_program && diagnosis.settings.profiling()) ||
        stops_at_explanation(diagnosis);
    return is_wanted && awaits_explanation(result);
  }

  std::optional<Quota> quota(const Diagnosis& /*diagnosis*/) const override {
    return Quota{"values", os::Seconds(2)};
  }

  void run(Diagnosis& diagnosis) const override {
    results::Result& result = diagnosis.attempt.result;
    if (diagnosis.occasion == Occasion::after_program) {
      os::say(STDOUT_FILENO, "replaying " + result.ref.name +
                                 " in fresh processes, to trace the value that it rejected");
      // A case whose kernels wait for the host cannot run with a wait after each launch.
      const os::Seconds ample =
          std::chrono::seconds(30) + 50 * std::chrono::nanoseconds(result.duration_ns);
      diagnosis.time_limit = std::min(diagnosis.time_limit, ample);
    }
    try {
      const analysis::Findings findings = Inquiry(diagnosis).run();
      std::erase_if(result.findings, is_explanation);
      result.findings.insert(result.findings.begin(), findings.begin(), findings.end());
      diagnosis.findings_to_print.insert(diagnosis.findings_to_print.end(), findings.begin(),
                                         findings.end());
      diagnosis.result_changed = true;
      diagnosis.answered =
          diagnosis.occasion == Occasion::triage && (findings[0].element || diagnosis.answered);
    } catch (const std::exception& error) {
      if (support::interrupted() && diagnosis.occasion == Occasion::triage) throw;
      skip(diagnosis, error.what());
    }
  }

  void skip(Diagnosis& diagnosis, const std::string& why) const override {
    diagnosis.remarks.push_back("the rejected value was not traced to a kernel: " + why);
  }
};

const Registration<WrongValue> wrong_value(40);

}  // namespace

bool awaits_explanation(const results::Result& result) {
  return result.totals.launches + result.totals.copies > 0 && !has_explanation(result) &&
         failed_on_numbers(result);
}

}  // namespace gpuharness::replay
