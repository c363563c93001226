#include "tool/supervisor/test_process.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <array>

#include "tool/ctest/housekeeping.hpp"
#include "tool/support/signals.hpp"

namespace gpuharness::supervisor {
namespace {

using journal::Status;
using protocol::Phase;

constexpr int follow_every_ms = 10;

protocol::Verdict verdict_on(const results::Recorded& recorded,
                             const settings::Settings& settings) {
  protocol::Verdict verdict{recorded.objection};
  if (!settings.profiling()) return verdict;
  for (const auto& [name, value] : recorded.attempt.result.totals.named()) {
    verdict.properties[std::string("gpuharness_") + name] = std::to_string(value);
  }
  return verdict;
}

}  // namespace

TestProcess::TestProcess(support::Command command, RunState& run) : run_(run) {
  const sigset_t relayed = support::relayed_signals();
  signals_ = os::Fd(signalfd(-1, &relayed, SFD_CLOEXEC | SFD_NONBLOCK));
  os::Channel their_channel;
  os::Channel their_alarm;
  std::tie(channel_, their_channel) = os::Channel::pair();
  std::tie(alarm_, their_alarm) = os::Channel::pair();
  command.inherited = {their_channel.fd(), their_alarm.fd()};
  command.environment[protocol::supervisor_variable] =
      fmt::format("{}:{}:{}", getpid(), their_channel.fd(), their_alarm.fd());
  run_.progress.process_began();
  run_.deadlines.restart();
  child_.emplace(command);
}

ProcessEnd TestProcess::watch() {
  for (bool behind = false; !child_->poll();) {
    const int callers = run_.injection ? run_.injection->fd() : -1;
    std::array<pollfd, 3> events{
        {{signals_.get(), POLLIN, 0}, {channel_.fd(), POLLIN, 0}, {callers, POLLIN, 0}}};
    poll(events.data(), events.size(), behind ? 0 : follow_every_ms);
    if (events[0].revents != 0) relay_signals();
    if (events[1].revents != 0) {
      serve_message();
      os::wait_awake([&] { return !channel_ || channel_.readable({}); });
    } else if (events[2].revents != 0) {
      answer_injection();
    } else if (recording_) {
      behind = recording_->follow();
      check_deadlines();
    }
  }
  // What it said last tells which case it was in.
  while (!killed_ && channel_ && channel_.readable({})) serve_message();
  relay_signals();

  const support::Exit exit = *child_->poll();
  const bool early =
      killed_ || exit.signal != 0 || (!exit.ok() && run_.progress.phase() != Phase::program);
  if (early) run_.orphans.kill_all();
  const bool wanted = asked_to_end_ || support::asks_to_end(exit.signal) || exit.signal == SIGPIPE;
  asked_to_end_ = wanted;
  if (recording_) {
    if (run_.unattached() && !run_.injection->turned_away().empty()) {
      recording_->add_gap("other processes used CUDA too and were not traced: " +
                          os::join(run_.injection->turned_away(), ", "));
    }
    conclude(recording_->finish(forced_ending_.value_or(natural_ending(exit))), true);
    if (!recording_->late_error().empty())
      run_.console.trouble("artifacts are being lost: " + recording_->late_error());
  }
  return {exit, killed_, wanted, early && !wanted && !run_.in_mpi_job && !run_.unattached()};
}

results::Ending TestProcess::natural_ending(const support::Exit& exit) const {
  const std::string cause = "the process ended with " + exit.describe();
  if (run_.unattached())
    return {exit.signal != 0 ? Status::crashed
            : exit.ok()      ? Status::passed
                             : Status::failed,
            cause, os::now_ns()};
  const Phase phase = run_.progress.phase();
  const bool crashed =
      exit.signal != 0 || phase == Phase::test || (!exit.ok() && phase != Phase::program);
  return {crashed && !killed_ ? Status::crashed : Status::passed, cause, os::now_ns()};
}

void TestProcess::relay_signals() {
  signalfd_siginfo info{};
  while (read(signals_.get(), &info, sizeof info) == sizeof info) {
    const auto signal = static_cast<int>(info.ssi_signo);
    asked_to_end_ = asked_to_end_ || support::asks_to_end(signal);
    // The terminal signals the whole group, so the child has had those already.
    const bool from_keyboard =
        info.ssi_code == SI_KERNEL && (signal == SIGINT || signal == SIGQUIT);
    if (signal != SIGCHLD && !from_keyboard) child_->signal(signal);
  }
}

void TestProcess::answer_injection() {
  os::Channel line = run_.injection->answer();
  if (!line) return;
  channel_ = std::move(line);
  // The program has its own copy, and what it prints there may be piped on.
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

void TestProcess::serve_message() {
  using protocol::decode;
  using protocol::Kind;
  const auto message = channel_.receive();
  if (!message) {
    channel_ = {};
    return;
  }
  switch (protocol::kind_of(*message)) {
    case Kind::hello:
      welcome(decode<protocol::Hello>(*message));
      break;
    case Kind::iteration_began:
      run_.progress.iteration_began(decode<protocol::IterationBegan>(*message));
      break;
    case Kind::phase_began:
      run_.progress.phase_began(decode<protocol::PhaseBegan>(*message));
      break;
    case Kind::case_ended:
      case_ended(decode<protocol::CaseEnded>(*message));
      break;
    case Kind::faulted:
      faulted();
      break;
    case Kind::stop_request:
      live_ = replay::debug_live(child_->pid(), decode<protocol::StopRequest>(*message),
                                 recording_->settings());
      protocol::send(channel_, protocol::Ack{});
      break;
    case Kind::paused:
      live_.settled = true;
      return run_.deadlines.suspend_until_restart();
    case Kind::reply:
      break;
  }
  run_.deadlines.restart();
}

void TestProcess::welcome(const protocol::Hello& hello) {
  if (hello.invocation.framework != protocol::framework::program) run_.injection.reset();
  run_.in_mpi_job = hello.in_mpi_job;
  if (!run_.settings)
    ctest::announce_folder(run_.settings.emplace(settings::parse(hello.settings)));
  if (hello.invocation.framework == protocol::framework::benchmark && !run_.benchmark) {
    run_.benchmark = hello;
    return kill();  // Before its main: it is started again for each pass.
  }
  protocol::Welcome reply{.pass = run_.pass};
  if (!run_.benchmark) reply.resume = run_.progress.resume();
  const auto& invocation = run_.benchmark ? run_.benchmark->invocation : hello.invocation;
  try {
    // A second greeting means that the program executed itself again.
    reply.journal =
        recording_.emplace(results::RunInfo{"", invocation, hello.settings, run_.pass.timing})
            .journal();
    run_.deadlines.configure(recording_->settings());
    reply.has_deadline = run_.deadlines.any();
  } catch (const std::exception& error) {
    reply.problem = error.what();
  }
  protocol::send(channel_, reply);
}

void TestProcess::case_ended(protocol::CaseEnded ended) {
  const settings::Settings& settings = recording_->settings();
  Recording::Batch batch = recording_->take();
  const auto found = std::find_if(batch.begin(), batch.end(),
                                  [&](const auto& each) { return each.scope == ended.scope; });
  if (found == batch.end()) {
    const std::string problem = "cases are going unrecorded: the journal in " +
                                recording_->journal().parent_path().string() + " cannot grow";
    run_.console.trouble(problem);
    run_.progress.case_ended(nullptr, std::move(ended.outcome), {});
    protocol::send(channel_,
                   protocol::Verdict{settings.strict ? "GPUHARNESS_STRICT: " + problem : ""});
    return;
  }
  results::Recorded recorded = std::move(*found);
  batch.erase(found);
  conclude(std::move(batch), false);
  // No kernel will run in this process again, and the replays may need its memory.
  if (recorded.attempt.result.fault) kill();
  hold_inquest(recorded, std::exchange(live_, {}), settings, run_);
  const protocol::Verdict verdict = verdict_on(recorded, settings);
  run_.progress.case_ended(&recorded, std::move(ended.outcome), verdict);
  if (!protocol::send(channel_, verdict) || killed_) Console::close_case(recorded.attempt.result);
}

void TestProcess::faulted() {
  // A fresh process would only repeat a fault in global set-up.
  if (run_.progress.phase() != Phase::program) return kill();
  conclude(recording_->take(), false);
  protocol::send(channel_, protocol::Ack{});
}

void TestProcess::check_deadlines() {
  const auto expiry = run_.deadlines.check();
  if (!expiry || child_->poll()) return;
  if (os::tracer_of(child_->pid()) != 0) return run_.deadlines.restart();  // Someone is debugging.

  if (run_.unattached()) alarm_ = run_.injection->alarm();
  results::Ending ending{expiry->hung ? Status::hung : Status::crashed, expiry->cause,
                         os::now_ns()};
  if (!expiry->hung) {
    const std::string news = "CTest's timeout leaves no time for the remaining cases";
    os::say(STDOUT_FILENO, news);
    run_.progress.give_up(news);
  } else if (alarm_.send("deadline") && alarm_.readable(run_.deadlines.allowance(os::Seconds(2)))) {
    if (const auto reply = alarm_.receive())
      ending.stack = protocol::decode<protocol::HangEvidence>(*reply).stack;
  }
  kill();
  ending.stack = os::with_source_lines(ending.stack);
  forced_ending_ = ending;
}

void TestProcess::kill() {
  killed_ = true;
  child_->kill();
}

void TestProcess::conclude(Recording::Batch batch, bool process_is_over) {
  settings::Settings settings = recording_->settings();
  if (asked_to_end_) settings.debug = settings::Debug::off;
  for (auto& recorded : batch) {
    const auto& result = recorded.attempt.result;
    hold_inquest(recorded, result.is_setup ? replay::LiveSession{} : std::exchange(live_, {}),
                 settings, run_);
    if (!result.is_setup) {
      run_.progress.case_ended(&recorded, std::nullopt, verdict_on(recorded, settings));
      Console::close_case(result);
    } else if (result.went_wrong()) {
      run_.progress.setup_failed(recorded, process_is_over);
    }
  }
}

}  // namespace gpuharness::supervisor
