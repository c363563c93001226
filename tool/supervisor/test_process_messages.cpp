// The half of TestProcess that answers the messages of common/protocol/messages.hpp.

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "tool/ctest/housekeeping.hpp"
#include "tool/supervisor/after_scope.hpp"
#include "tool/supervisor/not_run.hpp"
#include "tool/supervisor/test_process.hpp"
#include "tool/supervisor/unjournalled.hpp"

namespace gpuharness::supervisor {
namespace {

/// The totals that a profiled case adds to the framework's own report.
os::Variables report_properties(const results::Result& result, const settings::Settings& settings) {
  os::Variables properties;
  if (!settings.profiling()) return properties;
  for (const auto& [name, value] : result.totals.named()) {
    properties[std::string("gpuharness_") + name] = std::to_string(value);
  }
  return properties;
}

protocol::Verdict answer_for(const results::JudgedScope& scope,
                             const settings::Settings& settings) {
  return {scope.verdict.failure_message(), report_properties(scope.attempt.result, settings)};
}

}  // namespace

void TestProcess::serve_message() {
  const auto message = process_.channel.receive();
  if (!message) {
    process_.channel = {};
    return;
  }
  try {
    dispatch(*message);
  } catch (const protocol::VersionMismatch& mismatch) {
    leave_unrecorded(mismatch);
  }
}

void TestProcess::dispatch(const std::string& message) {
  using protocol::decode;
  using protocol::Kind;
  switch (protocol::kind_of(message)) {
    case Kind::hello:
      on_hello(decode<protocol::Hello>(message));
      break;
    case Kind::iteration_began:
      run_.progress.iteration_began(decode<protocol::IterationBegan>(message));
      break;
    case Kind::case_selected:
      run_.progress.case_selected(decode<protocol::CaseSelected>(message).name);
      break;
    case Kind::iteration_ended:
      report_cases_passed_over(run_);
      run_.progress.iteration_ended();
      break;
    case Kind::phase_began:
      run_.progress.phase_began(decode<protocol::PhaseBegan>(message));
      break;
    case Kind::case_ended:
      on_case_ended(decode<protocol::CaseEnded>(message));
      break;
    case Kind::faulted:
      on_fault_outside_case();
      break;
    case Kind::failed_outside_case:
      run_.progress.note_failure_outside_case();
      break;
    case Kind::restart_request:
      on_restart_request(decode<protocol::RestartRequest>(message));
      break;
    case Kind::stop_request:
      on_stop_request(decode<protocol::StopRequest>(message));
      break;
    case Kind::paused:
      // The user debugs the case from an IDE, for as long as that takes.
      live_session_.makes_replay_needless = true;
      run_.deadlines.suspend_until_restart();
      return;
    case Kind::delegating:
      run_.has_workers = true;
      protocol::send(process_.channel, protocol::WorkersJob{settings::command_id()});
      break;
    case Kind::collect_children:
      children_.collect(decode<protocol::CollectChildren>(message).scope, *journal_);
      protocol::send(process_.channel, protocol::Ack{});
      break;
    case Kind::flush_request:
    case Kind::reply:
      break;
  }
  // The clock restarts last, so that the time spent on replays and debuggers counts against no
  // case.
  run_.deadlines.restart();
}

/// The library could not read any answer. Every release of it takes a closed channel to mean that
/// there is no supervisor, and lets the program run on.
void TestProcess::leave_unrecorded(const protocol::VersionMismatch& mismatch) {
  if (!std::exchange(run_.library_of_other_release, true)) {
    os::say(STDERR_FILENO, std::string("the program runs unrecorded: ") + mismatch.what());
  }
  run_.injection.reset();
  process_.channel = {};
  process_.alarm = {};
}

void TestProcess::on_hello(const protocol::Hello& hello) {
  run_.driver = &frameworks::driver_for(hello.invocation);
  if (!run_.driver->program_is_the_case()) run_.injection.reset();
  if (run_.driver->may_print_report()) run_.console.leave_output_to_program();
  run_.in_mpi_job = hello.in_mpi_job;
  if (!run_.settings) {
    run_.settings = settings::parse(hello.settings);
    run_.invocation = hello.invocation;
    ctest::announce_folder(*run_.settings);
  }
  const os::Variables& environment = hello.invocation.environment;
  if (const auto early = environment.find(protocol::early_adapter_variable);
      early != environment.end() && !run_.lost_cases) {
    run_.early_adapter = early->second;
  }
  // The process has not reached its main() yet, and is started again with what it needs.
  if (run_.needs_preload() || run_.needs_sanitizer()) return kill();
  if (run_.driver->two_pass_commands() != nullptr && !run_.two_pass_greeting) {
    // The process has not reached its main() yet. The program is started again for each pass.
    run_.two_pass_greeting = hello;
    kill();
    return;
  }

  protocol::Welcome welcome{.pass = run_.benchmark_pass};
  results::RunInfo info{.invocation = hello.invocation,
                        .settings = hello.settings,
                        .timing_pass = run_.benchmark_pass.timing};
  if (run_.two_pass_greeting) {
    info.invocation = run_.two_pass_greeting->invocation;
  } else {
    welcome.resume = run_.progress.resume();
  }
  is_followed_ = true;
  run_.deadlines.configure(settings::parse(hello.settings));
  welcome.has_deadline = run_.deadlines.any();
  if (run_.settings->batch) {
    run_.progress.expect_cases(run_.driver->cases_of_batch(hello.invocation.arguments));
  }
  try {
    welcome.listener = reconnection_.emplace().name;
    // A program that executes itself again greets a second time, and gets a new journal.
    welcome.journal = journal_.emplace(info).path();
    if (!run_.is_injected() && !run_.two_pass_greeting)
      children_.offer(welcome, journal_->settings());
    if (run_.sanitizing) {
      journal_->add_findings_from([this](const journal::Scope& scope, const std::string& name) {
        return run_.sanitizing->findings_of(scope, name);
      });
    }
  } catch (const std::exception& error) {
    welcome.problem = why_no_journal_ = error.what();
    // Only a process with cases goes on reporting without a journal. Any other would seem to hang.
    is_followed_ = !run_.driver->program_is_the_case() && !run_.two_pass_greeting;
  }
  protocol::send(process_.channel, welcome);
  if (journal_) journal_->identify_build();
}

/// Under GPUHARNESS_STRICT a failed write fails its case, and a sanitizer may need a restart.
bool TestProcess::may_answer_before_writing(const std::string& case_name) const {
  return !journal_->settings().strict && !run_.sanitizing &&
         run_.progress.failure_of_own_set_up(case_name).empty();
}

void TestProcess::on_case_ended(protocol::CaseEnded ended) {
  if (!journal_) return on_unrecorded_case(std::move(ended.outcome));
  // Making a trace takes far longer than judging, so the next case runs meanwhile if it can.
  std::optional<bool> answer_arrived;
  LiveJournal::Scopes scopes = journal_->take_ended_scopes([&](const results::JudgedScope& scope) {
    if (scope.id == ended.scope && may_answer_before_writing(ended.outcome.name))
      answer_arrived = protocol::send(process_.channel, answer_for(scope, journal_->settings()));
  });
  const auto found = std::find_if(scopes.begin(), scopes.end(),
                                  [&](const auto& scope) { return scope.id == ended.scope; });
  if (found == scopes.end()) return on_unrecorded_case(std::move(ended.outcome));
  results::JudgedScope scope = std::move(*found);
  scopes.erase(found);
  report_unannounced(std::move(scopes), /*process_has_ended=*/false);

  if (std::string why = run_.progress.failure_of_own_set_up(ended.outcome.name); !why.empty()) {
    scope.evidence.failing_findings.push_back(std::move(why));
    scope.apply_verdict();
    journal_->wait_for_writes();
    if (scope.saved) save_or_complain(scope.attempt, run_);
  }

  // After a fault no kernel will run in this process again, and the replays may need its memory.
  if (const auto& fault = scope.attempt.result.fault; fault && fault->process.empty()) kill();
  if (run_.sanitizing && run_.sanitizing->has_gone_silent() && run_.may_restart() && !killed_) {
    run_.restart = {.why = "compute-sanitizer prints no more reports in this one"};
    kill();
  }
  diagnose_and_report(scope, /*may_open_debugger=*/true);
  // The fault may be that of work which an earlier case left running. The scope then counts as
  // set-up, and this case runs again in the next process.
  if (scope.attempt.result.is_setup) {
    return run_.progress.setup_failed(scope, /*ended_the_process=*/true);
  }

  const protocol::Verdict answer = answer_for(scope, journal_->settings());
  run_.progress.case_ended(scope, std::move(ended.outcome), answer.properties);
  if (!answer.failure_message.empty() && !run_.driver->exit_code_shows_verdicts())
    run_.progress.note_failure_outside_exit_code();
  if (!answer_arrived.has_value()) answer_arrived = protocol::send(process_.channel, answer);
  const bool framework_closes_case = *answer_arrived && !killed_;
  if (!framework_closes_case) Console::close_case(scope.attempt.result);
}

void TestProcess::on_unrecorded_case(protocol::CaseResult reported) {
  const results::JudgedScope scope = report_unrecorded(reported.name, reported, {});
  run_.progress.case_ended(scope, std::move(reported), {});
  protocol::send(process_.channel, protocol::Verdict{scope.verdict.failure_message()});
}

results::JudgedScope TestProcess::report_unrecorded(
    const std::string& name, const std::optional<protocol::CaseResult>& reported,
    const results::ProcessFate& fate) {
  const std::string why =
      journal_ ? "the journal in " + journal_->path().parent_path().string() + " cannot grow"
               : why_no_journal_;
  const std::string problem = "cases are going unrecorded: " + why;
  run_.console.report_problem_once(problem);
  results::JudgedScope scope =
      UnjournalledResults(run_).add_unrecorded_case(name, problem, reported, fate);
  run_.console.report(scope);
  return scope;
}

void TestProcess::on_fault_outside_case() {
  if (run_.progress.phase() != protocol::Phase::program) return kill();
  // A fresh process would only repeat a fault in global set-up, so this one is allowed to go on.
  report_unannounced(journal_->take_ended_scopes(), /*process_has_ended=*/false);
  protocol::send(process_.channel, protocol::Ack{});
}

void TestProcess::on_restart_request(protocol::RestartRequest request) {
  if (!run_.may_restart()) {
    protocol::send(process_.channel, protocol::Ack{});
    return;
  }
  run_.restart = std::move(request);
  kill();
}

void TestProcess::on_stop_request(const protocol::StopRequest& request) {
  live_session_ = replay::debug_live(child().pid(), request, journal_->settings());
  protocol::send(process_.channel, protocol::Ack{});
}

void TestProcess::diagnose_and_report(results::JudgedScope& scope, bool may_open_debugger) {
  const settings::Settings& settings = journal_->settings();
  Console::begin_report(scope);
  replay_and_judge(scope, settings, run_);
  report_result(scope, run_);
  if (scope.attempt.result.is_setup) return;

  const replay::LiveSession session = std::exchange(live_session_, {});
  replay::save_transcript(scope.attempt, session.transcript);
  if (may_open_debugger) replay_after_verdict(scope, settings, run_, session.makes_replay_needless);
}

/// Reports the scopes for which no CaseEnded message comes: set-up, benchmarks that pass, and a
/// case that its process did not survive.
void TestProcess::report_unannounced(LiveJournal::Scopes scopes, bool process_has_ended) {
  for (results::JudgedScope& scope : scopes) {
    // A user who has interrupted a case does not want a debugger to open on it.
    diagnose_and_report(scope, /*may_open_debugger=*/!asked_to_end_);
    const results::Result& result = scope.attempt.result;
    if (!result.is_setup) {
      run_.progress.case_ended(scope, std::nullopt,
                               report_properties(result, journal_->settings()));
      Console::close_case(result);
    } else if (result.went_wrong()) {
      run_.progress.setup_failed(scope, process_has_ended);
    }
  }
}

}  // namespace gpuharness::supervisor
