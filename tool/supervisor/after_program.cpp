#include "tool/supervisor/after_program.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <map>
#include <set>

#include "tool/replay/leak_check.hpp"
#include "tool/report/terminal.hpp"
#include "tool/supervisor/after_scope.hpp"

namespace gpuharness::supervisor {
namespace {

std::string list_of_cases(os::Strings names) {
  constexpr std::size_t most_named = 10;
  const std::size_t count = names.size();
  names.resize(std::min(count, most_named));
  for (auto& name : names) name = os::shorten(name, 200);
  return os::join(names, ", ") +
         (count > most_named ? fmt::format(" and {} more", count - most_named) : "");
}

/// The replay's time limit comes on top of the time that the cases are known to need.
os::Seconds time_for_leak_check(const results::LeakSuspects& suspects, const RunState& run) {
  std::map<std::string, std::uint64_t> durations_ns;
  for (const auto& suspect : suspects) durations_ns[suspect.ref.name] = suspect.duration_ns;
  os::Seconds wanted = run.settings->replay_limit;
  for (const auto& [name, ns] : durations_ns) wanted += 2 * std::chrono::nanoseconds(ns);
  return run.deadlines.allowance(wanted);
}

/// Throws an exception that says why there is no check. The user has asked for this replay, so it
/// draws on no quota: a leak must not pass because other tests had workspaces.
replay::LeakCheck run_leak_check(const results::LeakSuspects& suspects, const RunState& run) {
  if (run.in_mpi_job) throw std::runtime_error("a rank of an MPI job is not replayed alone");
  if (run.settings->replays == 0) throw std::runtime_error("GPUHARNESS_REPLAYS allows no replays");
  const os::Strings names = replay::case_names_of(suspects);
  os::say(STDOUT_FILENO,
          fmt::format("replaying {} twice in a fresh process, to tell leaks from workspaces: {}",
                      os::counted(names.size(), "case", "cases"), list_of_cases(names)));
  return replay::LeakCheck(
      replay::replay_leak_suspects(suspects, *run.settings, time_for_leak_check(suspects, run)));
}

/// Puts the replay's answer in the place of the unconfirmed finding.
void apply_leak_answer(const replay::LeakCheck& check, const analysis::KeptAllocations& leaked,
                       results::JudgedScope& scope, const settings::Rules& rules) {
  results::Result& result = scope.attempt.result;
  std::erase_if(result.findings,
                [](const auto& finding) { return finding.rule == analysis::leak_rule; });
  if (leaked.empty()) return;
  scope.add_finding(results::placed_leak_finding(leaked, true, check.stacks(), result),
                    results::JudgedScope::FoundBy::replay, rules);
  if (!scope.evidence.failing_replay_findings.empty()) scope.apply_verdict();
}

}  // namespace

std::vector<results::JudgedScope> confirm_leaks(const results::LeakSuspects& suspects,
                                                RunState& run, bool asked_to_end) {
  std::vector<results::JudgedScope> failed;
  if (suspects.empty()) return failed;
  std::optional<replay::LeakCheck> check;
  std::string why_no_check;
  try {
    if (asked_to_end) throw std::runtime_error("the run was interrupted");
    check = run_leak_check(suspects, run);
  } catch (const std::exception& error) {
    why_no_check = error.what();
  }

  std::set<std::string> reported;
  std::map<std::string, os::Strings> unchecked_by_reason;
  for (const results::LeakSuspect& suspect : suspects) {
    const auto answer = check ? check->about(suspect) : replay::LeakCheck::Answer{why_no_check};
    results::JudgedScope scope = suspect.load();
    if (answer.why_unknown.empty()) {
      apply_leak_answer(*check, answer.leaked, scope, run.settings->rules);
    } else {
      scope.attempt.result.capture.notes.push_back("not checked for leaks: " + answer.why_unknown);
    }
    if (scope.saved) save_or_complain(scope.attempt, run);

    // A repeated case is a suspect several times over, and is reported once.
    if (!reported.insert(suspect.ref.name).second) continue;
    if (!answer.why_unknown.empty()) {
      unchecked_by_reason[answer.why_unknown].push_back(suspect.ref.name);
    }
    for (const auto& finding : scope.console_findings) {
      os::say(STDOUT_FILENO, suspect.ref.name + ": " + report::finding_line(finding));
    }
    if (!scope.evidence.failing_replay_findings.empty()) failed.push_back(std::move(scope));
  }
  for (const auto& [reason, names] : unchecked_by_reason) {
    os::say(STDOUT_FILENO, "not checked for leaks: " + list_of_cases(names) + ": " + reason);
  }
  return failed;
}

}  // namespace gpuharness::supervisor
