#include "tool/supervisor/test_process.hpp"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <array>

#include "tool/support/signals.hpp"

namespace gpuharness::supervisor {
namespace {

os::Fd open_relayed_signals() {
  const sigset_t relayed = support::relayed_signals();
  return os::Fd(signalfd(-1, &relayed, SFD_CLOEXEC | SFD_NONBLOCK));
}

bool output_has_no_reader() {
  std::array<pollfd, 2> streams{{{STDOUT_FILENO, 0, 0}, {STDERR_FILENO, 0, 0}}};
  return poll(streams.data(), streams.size(), 0) > 0;
}

support::Command as_test_process(support::Command command, RunState& run) {
  if (command.output < 0) command.output = run.console.programs_output();
  return run.sanitizing ? run.sanitizing->wrap(std::move(command)) : command;
}

std::optional<protocol::HangEvidence> ask_watchdog(const os::Channel& alarm, os::Seconds patience) {
  if (!alarm.send("deadline") || !alarm.readable(patience)) return std::nullopt;
  const auto reply = alarm.receive();
  if (!reply) return std::nullopt;
  return protocol::decode<protocol::HangEvidence>(*reply);
}

}  // namespace

TestProcess::TestProcess(support::Command command, RunState& run)
    : run_(run),
      signals_(open_relayed_signals()),
      process_(as_test_process(std::move(command), run)) {
  run_.progress.process_began();
  run_.deadlines.restart();
}

ProcessEnd TestProcess::watch() {
  serve_until_exit();
  // The messages that the process sent last say which case it was in.
  do serve_waiting_messages();
  while (accept_reconnection());
  relay_signals();

  const support::Exit exit =
      run_.sanitizing ? run_.sanitizing->exit_of_program(*child().poll()) : *child().poll();
  const bool inside_a_suite = run_.progress.phase() != protocol::Phase::program;
  const bool exited_with_error = !exit.ok() && !run_.means_skip(exit);
  const bool crashed = killed_ || exit.signal != 0 || (exited_with_error && inside_a_suite);
  const bool ended_early = crashed || run_.progress.inside_iteration();
  if (journal_) children_.collect(results::Pipeline::last_scope, *journal_);
  if (crashed) run_.orphans.kill_all();
  // Any other signal that reached the test process alone is a crash of its case, even SIGTERM.
  if (exit.signal == SIGPIPE && output_has_no_reader()) asked_to_end_ = true;
  const bool leaves_tear_down_undone = !crashed && run_.stands_for_many_tests() &&
                                       run_.progress.phase() == protocol::Phase::test &&
                                       run_.progress.cases_of_process() > 0;
  if (journal_) finish_journal(exit);
  end_unrecorded_case(exit);
  if (leaves_tear_down_undone) {
    os::say(STDOUT_FILENO,
            "the tear-down was not run for the cases before " +
                os::printable(os::shorten(run_.progress.phase_name(), 200)) +
                ", so a failure in it would be missed; GPUHARNESS_BATCH=off runs it");
  }

  const bool replaceable = run_.may_restart() && !run_.is_injected();
  return {.exit = exit,
          .killed_by_supervisor = killed_,
          .asked_to_end = asked_to_end_,
          .resumable = ended_early && !asked_to_end_ && replaceable};
}

void TestProcess::serve_until_exit() {
  constexpr int journal_interval_ms = 10;
  bool journal_has_more = false;
  while (!child().poll()) {
    std::array<pollfd, 5> events{{{signals_.get(), POLLIN, 0},
                                  {process_.channel.fd(), POLLIN, 0},
                                  {run_.injection ? run_.injection->fd() : -1, POLLIN, 0},
                                  {reconnection_ ? reconnection_->messages.fd() : -1, POLLIN, 0},
                                  {children_.fd(), POLLIN, 0}}};
    poll(events.data(), events.size(), journal_has_more ? 0 : journal_interval_ms);
    const auto& [signal, message, caller, reconnection, child_caller] = events;
    if (signal.revents != 0) relay_signals();
    if (message.revents != 0) {
      serve_message();
      // Between small cases, the next message comes sooner than this process could sleep and wake.
      os::spin_briefly([&] { return !process_.channel || process_.channel.readable({}); });
    } else if (caller.revents != 0) {
      accept_injected_caller();
    } else if (child_caller.revents != 0) {
      admit_child(children_.accept());
    } else if (reconnection.revents != 0) {
      accept_reconnection();
    } else if (is_followed_) {
      journal_has_more = journal_ && journal_->read_some();
      check_deadlines();
    }
  }
}

void TestProcess::serve_waiting_messages() {
  while (!killed_ && process_.channel && process_.channel.readable({})) serve_message();
}

bool TestProcess::accept_reconnection() {
  os::Channel channel = reconnection_ ? reconnection_->messages.accept() : os::Channel();
  if (!channel) return false;
  serve_waiting_messages();  // Those on the old channel were sent first.
  process_.channel = std::move(channel);
  return true;
}

void TestProcess::relay_signals() {
  signalfd_siginfo info{};
  while (read(signals_.get(), &info, sizeof info) == sizeof info) {
    const auto signal = static_cast<int>(info.ssi_signo);
    if (signal == SIGCHLD) {
      support::Orphans::reap_all_but(child().pid());
      continue;
    }
    // A case that signals its own process group has had the signal, and asks nothing of the run.
    if (static_cast<pid_t>(info.ssi_pid) == child().pid()) continue;
    if (support::asks_to_end(signal)) asked_to_end_ = true;
    // The terminal signals the whole process group, so the child has had those signals already.
    const bool from_keyboard =
        info.ssi_code == SI_KERNEL && (signal == SIGINT || signal == SIGQUIT);
    if (!from_keyboard) child().signal(signal);
  }
}

void TestProcess::accept_injected_caller() {
  const bool is_child = run_.injection->has_caller();
  os::Channel channel = run_.injection->accept_caller();
  if (is_child) return admit_child(std::move(channel));
  if (!channel) return;
  process_.channel = std::move(channel);
  run_.console.leave_output_to_program();
  // The greeting makes the journal, which a second caller needs.
  if (process_.channel.readable(os::Seconds(5))) serve_message();
}

void TestProcess::admit_child(os::Channel caller) {
  children_.admit(std::move(caller), journal_ ? &*journal_ : nullptr);
}

void TestProcess::check_deadlines() {
  // A process that can send no messages would seem to be in one endless case.
  if (run_.library_of_other_release || run_.has_workers) return;
  const auto expiry = run_.deadlines.check();
  if (!expiry || child().poll()) return;
  const bool under_a_debugger = os::tracer_of(child().pid()) != 0;
  if (under_a_debugger) return run_.deadlines.restart();

  using Kind = results::ProcessFate::Kind;
  results::ProcessFate fate{
      .kind = expiry->is_hang ? Kind::killed_as_hung : Kind::killed_out_of_time,
      .description = expiry->cause,
      .time = os::now_ns()};
  if (expiry->is_hang) {
    fate.hang = evidence_of_hang();
  } else {
    const std::string reason = "CTest's timeout leaves no time for the remaining cases";
    os::say(STDOUT_FILENO, reason);
    run_.progress.stop_running_cases(reason);
  }
  kill();
  fate.hang.stack = os::with_source_lines(fate.hang.stack);
  fate_at_deadline_ = std::move(fate);
}

/// Has the process's watchdog flush its records. The evidence is empty if it comes too late.
protocol::HangEvidence TestProcess::evidence_of_hang() {
  os::Channel& alarm = process_.alarm;
  if (run_.is_injected()) alarm = run_.injection->accept_alarm();
  const os::Seconds patience = run_.deadlines.allowance(os::Seconds(2));
  const os::Stopwatch watch;
  if (auto evidence = ask_watchdog(alarm, patience)) return *evidence;
  if (!reconnection_) return {};
  // If the program has closed the alarm's socket, the watchdog has noticed now, and connects again.
  const auto time_left = [&] { return std::max(patience - watch.elapsed(), os::Seconds(0)); };
  pollfd caller{reconnection_->alarms.fd(), POLLIN, 0};
  poll(&caller, 1, static_cast<int>(time_left().count() * 1000));
  return ask_watchdog(reconnection_->alarms.accept(), time_left())
      .value_or(protocol::HangEvidence{});
}

void TestProcess::kill() {
  killed_ = true;
  child().kill();
  // The child was compute-sanitizer, whose program would go on to the next case without it.
  if (run_.sanitizing) run_.orphans.kill_all();
}

results::ProcessFate TestProcess::fate(const support::Exit& exit) const {
  if (fate_at_deadline_) return *fate_at_deadline_;
  using Kind = results::ProcessFate::Kind;
  if (run_.restart) return {.kind = Kind::killed_for_restart};
  return {.kind = killed_ ? Kind::killed_after_fault : Kind::exited,
          .description = "the process ended with " + exit.describe(),
          .exit = exit,
          .phase = run_.progress.phase(),
          .time = os::now_ns(),
          .exit_means_skip = run_.means_skip(exit)};
}

void TestProcess::finish_journal(const support::Exit& exit) {
  LiveJournal::Remainder remainder = journal_->finish(fate(exit));
  for (auto& suspect : remainder.leak_suspects) run_.leak_suspects.push_back(std::move(suspect));
  report_unannounced(std::move(remainder.scopes), /*process_has_ended=*/true);
  if (!remainder.late_write_error.empty()) {
    run_.console.report_problem_once("artifacts are being lost: " + remainder.late_write_error);
  }
}

/// If the process has ended in a case of which no journal holds anything, that case ends too, so
/// that the next process does not run it again. After a fault the case is meant to run again.
void TestProcess::end_unrecorded_case(const support::Exit& exit) {
  Progress& progress = run_.progress;
  if (progress.phase() != protocol::Phase::test || !progress.inside_iteration()) return;
  if (killed_ && !fate_at_deadline_) return;
  const results::JudgedScope scope = report_unrecorded(progress.phase_name(), {}, fate(exit));
  progress.case_ended(scope, std::nullopt, {});
  Console::close_case(scope.attempt.result);
}

}  // namespace gpuharness::supervisor
