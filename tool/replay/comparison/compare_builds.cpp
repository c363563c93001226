// `gpuharness triage --against` replays a failed case in its own program and in a build in which it
// passes, and adds the finding `first-difference`.

#include <fmt/format.h>
#include <unistd.h>

#include <deque>

#include "tool/replay/comparison/first_difference.hpp"
#include "tool/replay/comparison/recorded_replay.hpp"
#include "tool/replay/pass.hpp"
#include "tool/replay/release_check.hpp"
#include "tool/replay/values/store_of_element.hpp"
#include "tool/support/progress_meter.hpp"
#include "tool/support/signals.hpp"

namespace gpuharness::replay::comparison {
namespace {

/// All replays of the case in one program.
class ReplayedBuild {
 public:
  ReplayedBuild(const results::Result& result, const Diagnosis& diagnosis, bool must_fail,
                int repeats)
      : replayer_(result, diagnosis.settings, diagnosis.time_limit) {
    for (int i = 0; i <= repeats; ++i) {
      replays_.emplace_back(replayer_, diagnosis.settings, must_fail).follow(replays_.front());
    }
  }

  const Replayer& replayer() const { return replayer_; }
  ReplayResult begin(Selection selection) { return replays_.front().begin(selection); }

  Build build() {
    Build build{replays_.front().kernels(), &replays_.front()};
    for (std::size_t i = 1; i < replays_.size(); ++i) build.repeats.push_back(&replays_[i]);
    return build;
  }

  bool was_flaky() const {
    return std::any_of(replays_.begin(), replays_.end(), std::mem_fn(&RecordedReplay::was_flaky));
  }

 private:
  Replayer replayer_;
  std::deque<RecordedReplay> replays_;
};

std::optional<std::string> why_unfinished(const ReplayResult& replay) {
  if (auto why = replay.why_case_did_not_run()) return why;
  if (!replay.exit) return "the replay took longer than GPUHARNESS_REPLAY_SECONDS";
  return std::nullopt;
}

ReplayResult reproduce_failure(ReplayedBuild& failing) {
  ReplayResult alone = failing.begin(Selection::case_alone);
  if (has_failed(alone) || !alone.exit || !failing.replayer().has_earlier_cases()) return alone;
  failing.replayer().announce_earlier_cases();
  return failing.begin(Selection::original_order);
}

/// Throws std::runtime_error unless the case passes in the good build.
void require_pass(ReplayedBuild& good, Selection selection, const std::string& program) {
  os::say(STDOUT_FILENO, "replaying it in " + os::shell_quote(program));
  const ReplayResult replay = good.begin(selection);
  if (const auto why = why_unfinished(replay)) {
    throw std::runtime_error("--against: " + *why + ". The program must be attached, and must " +
                             "have a case of the same name");
  }
  if (!has_failed(replay)) return;
  std::string place;
  if (const auto& failures = replay.scope->failures; !failures.empty()) {
    place = fmt::format(", at {}:{}", replay.names.text(failures[0].file), failures[0].line);
  }
  throw std::runtime_error(
      fmt::format("--against: the case fails in {} too{}", os::shell_quote(program), place));
}

/// Replaces the finding of any earlier comparison.
void store_difference(const std::optional<analysis::Finding>& finding, Diagnosis& diagnosis) {
  analysis::Findings& findings = diagnosis.attempt.result.findings;
  const auto removed =
      std::erase_if(findings, [](const auto& each) { return each.rule == first_difference_rule; });
  diagnosis.result_changed = finding || removed > 0;
  if (!finding) return;
  findings.push_back(*finding);
  diagnosis.findings_to_print.push_back(*finding);
  diagnosis.answered = true;
}

FirstDifference compare_with_progress(ReplayedBuild& failing, ReplayedBuild& good,
                                      std::optional<double> tolerance) {
  const Build failing_build = failing.build();
  support::ProgressMeter meter("comparing launches", failing_build.kernels.size());
  FirstDifference found = find_first_difference(failing_build, good.build(), tolerance, [&] {
    if (support::interrupted()) throw std::runtime_error("the comparison was interrupted");
    meter.advance();
  });
  if (failing.was_flaky()) found.remarks.emplace_back("the case passed in one of its replays");
  if (good.was_flaky())
    found.remarks.emplace_back("the case failed in one replay of the good build");
  return found;
}

class CompareBuilds : public ReplayPass {
 public:
  bool applies(const Diagnosis& diagnosis) const override {
    return diagnosis.occasion == Occasion::triage_against;
  }

  void run(Diagnosis& diagnosis) const override {
    const results::Result& result = diagnosis.attempt.result;
    results::Result in_good_build = result;
    in_good_build.invocation.program = diagnosis.good_program;
    require_same_release(in_good_build);
    ReplayedBuild failing(result, diagnosis, /*must_fail=*/true, /*repeats=*/1);
    ReplayedBuild good(in_good_build, diagnosis, /*must_fail=*/false, /*repeats=*/2);

    const ReplayResult failure = reproduce_failure(failing);
    if (const auto why = why_unfinished(failure); why || !has_failed(failure)) {
      diagnosis.remarks.push_back(
          why.value_or("the case passed in its replay, so there is nothing to compare. A replay "
                       "waits after each "
                       "launch, which can hide a race between streams"));
      return;
    }
    require_pass(good, failure.selection, diagnosis.good_program);

    FirstDifference found = compare_with_progress(failing, good, diagnosis.tolerance);
    if (const auto& element = found.element; element && !element->place_varies) {
      describe_store(failing.replayer(), failure.selection, result,
                     {element->ordinal, element->offset}, element->width, *found.finding);
    }
    diagnosis.remarks = std::move(found.remarks);
    store_difference(found.finding, diagnosis);
  }
};

const Registration<CompareBuilds> compare_builds(70);

}  // namespace
}  // namespace gpuharness::replay::comparison
