// `gpuharness triage` replays a stored case to find the kernel and line behind its failure,
// compares it with a good build, or runs it under another tool. What it finds is added to the
// stored result, whose status stays.

#include <unistd.h>

#include <algorithm>

#include "common/protocol/secrets.hpp"
#include "tool/commands/commands.hpp"
#include "tool/commands/replay_consent.hpp"
#include "tool/replay/pass.hpp"
#include "tool/replay/release_check.hpp"
#include "tool/report/terminal.hpp"
#include "tool/support/signals.hpp"

namespace gpuharness::commands {
namespace {

/// A fault is worth printing even if it cannot be saved. A finding is not, because it promises that
/// `gpuharness debug` will stop at its launch, and that command reads the saved result.
void save_triaged(results::Attempt attempt, const protocol::Invocation& recorded) {
  attempt.result.invocation = recorded;
  try {
    attempt.save();
  } catch (const std::exception& error) {
    if (!attempt.result.fault) throw;
    os::say(STDERR_FILENO, error.what());
  }
}

/// Another attempt at the case only helps to compare, so the user is not asked about it.
bool may_replay_too(results::Attempt& other, const replay::Consent& consent) {
  results::Attempt relocated = other;
  try {
    replay::relocate(relocated.result, consent.named, std::filesystem::current_path());
  } catch (const std::runtime_error&) {
    return false;
  }
  if (!replay::why_confirmation_is_needed(relocated, consent).empty()) return false;
  const protocol::Invocation& invocation = relocated.result.invocation;
  const bool lacks_a_secret =
      os::join(invocation.arguments, " ").find(protocol::withheld_mark) != std::string::npos;
  if (lacks_a_secret || !os::find_program(invocation.program)) return false;
  os::say(STDOUT_FILENO, "comparing with an attempt that passed:");
  replay::show_and_confirm(other, consent);
  return true;
}

void run_and_print_findings(replay::Diagnosis& diagnosis, const protocol::Invocation& recorded) {
  replay::run_passes(diagnosis);
  if (diagnosis.result_changed) save_triaged(diagnosis.attempt, recorded);

  os::say(STDOUT_FILENO, os::join(diagnosis.remarks, "\n"));
  for (const auto& finding : diagnosis.findings_to_print) {
    os::say(STDOUT_FILENO, report::finding_line(finding));
  }
}

/// Gives the errors that earlier replays have confirmed, for which no pass looks again. Those of a
/// fault are found again with it.
analysis::Findings known_errors(const replay::Diagnosis& diagnosis) {
  const results::Result& result = diagnosis.attempt.result;
  if (result.fault || diagnosis.occasion != replay::Occasion::triage) return {};
  analysis::Findings errors = result.findings;
  std::erase_if(errors, [](const analysis::Finding& finding) {
    return !analysis::is_explanation(finding) || analysis::explains_wrong_result(finding);
  });
  return errors;
}

void print_unless_found_again(const analysis::Findings& known, const replay::Diagnosis& diagnosis) {
  for (const analysis::Finding& finding : known) {
    if (std::ranges::count(diagnosis.findings_to_print, finding.rule, &analysis::Finding::rule) > 0)
      continue;
    os::say(STDOUT_FILENO, "found earlier, and not checked again:");
    os::say(STDOUT_FILENO, report::finding_line(finding));
  }
}

/// Returns whether the cause was found. `differs` says whether the build or the machine is another.
bool find_and_print_cause(replay::Diagnosis& diagnosis, const protocol::Invocation& recorded,
                          bool differs) {
  const results::Result& result = diagnosis.attempt.result;
  os::say(STDOUT_FILENO, "replaying " + result.ref.name);
  const analysis::Findings known = known_errors(diagnosis);
  diagnosis.answered = !known.empty();
  run_and_print_findings(diagnosis, recorded);
  print_unless_found_again(known, diagnosis);
  const bool shows_fault = result.fault && diagnosis.good_program.empty();
  const bool is_only_recorded =
      shows_fault && !result.fault->is_hang() && !diagnosis.reproduced_fault;
  if (is_only_recorded)
    os::say(STDOUT_FILENO, "the replay found no launch that faults; this is the recorded fault:");
  if (shows_fault) os::say(STDOUT_FILENO, report::fault_lines(*result.fault));
  if (diagnosis.failure_did_not_recur) {
    if (differs) os::say(STDOUT_FILENO, "what differs from the recording, above, may be why");
    os::say(STDOUT_FILENO, replay::advice_on_environment);
  }
  if (is_only_recorded) return false;
  return shows_fault ? !result.fault->kernel.empty() || result.fault->gpu_idle : diagnosis.answered;
}

}  // namespace

int triage(const CaseArgument& which, const TriageArguments& arguments) {
  const auto& [tool, tool_arguments, good_program, tolerance] = arguments;
  settings::Settings settings = settings::parse(settings::gather());
  if (tool.empty() && !tool_arguments.empty()) {
    throw std::runtime_error("arguments after -- are for the tool given in --under");
  }
  if (tolerance && !(*tolerance >= 0 && *tolerance < 1)) {
    throw std::runtime_error("--tolerance must be a fraction from 0 to below 1, such as 1e-4");
  }
  results::Attempt attempt = which.find_to_replay();
  if (!good_program.empty() && attempt.result.status == journal::Status::hung) {
    throw std::runtime_error("--against needs a case that ends, and this one hung");
  }
  settings.inherit_helper_kernels(attempt.result.invocation.environment);
  const protocol::Invocation recorded = attempt.result.invocation;
  const replay::Consent consent = consent_of(which);
  const bool differs = replay::show_and_confirm(attempt, consent).differs_from_recording;
  support::hold_signals();
  replay::require_same_release(attempt.result);

  replay::Diagnosis diagnosis{replay::Occasion::triage, attempt, settings};
  diagnosis.may_replay = [&](results::Attempt& other) { return may_replay_too(other, consent); };
  if (!good_program.empty()) diagnosis.occasion = replay::Occasion::triage_against;
  diagnosis.good_program = good_program;
  diagnosis.tolerance = tolerance;
  if (tool.empty()) return find_and_print_cause(diagnosis, recorded, differs) ? 0 : 1;

  diagnosis.occasion = replay::Occasion::triage_under_tool;
  diagnosis.tool = tool;
  diagnosis.tool_arguments = tool_arguments;
  run_and_print_findings(diagnosis, recorded);
  return diagnosis.answered ? 0 : 1;
}

}  // namespace gpuharness::commands
