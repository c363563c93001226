#include "listeners/session/session.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "listeners/benchmark/timed_loops.hpp"
#include "listeners/session/early_start.hpp"

namespace gpuharness::listeners {

using journal::ScopeKind;
using journal::Status;
using protocol::Phase;

/// Until now the process has kept what it needs to find its supervisor or its replay request again,
/// because Google Benchmark may execute the program a second time on its way into main.
void Session::begin_program() {
  if (supervisor_ != nullptr) supervisor_->close_on_exec();
  if (is_replay_ && child_request_.empty()) unsetenv(protocol::replay_variable);
  if (!child_request_.empty()) setenv(protocol::replay_variable, child_request_.c_str(), 1);
  if (!os::env(protocol::library_variable)) restore_users_preload();
  unsetenv(protocol::early_adapter_variable);
}

void Session::begin_iteration(const gpuharness_iteration& iteration) {
  iteration_ = iteration;
  if (iteration.index == 0) first_seed_ = iteration.seed;
  picker_.begin_iteration(iteration.index);
  if (supervisor_ == nullptr) return;
  supervisor_->send(protocol::IterationBegan{iteration.index, iteration.count,
                                             static_cast<std::uint32_t>(iteration.seed),
                                             iteration.stops_at_failure != 0});
}

bool Session::wants_case(const std::string& name) {
  if (picker_.is_left_out_by_name(name) && !is_replay_ &&
      !std::exchange(said_cases_are_left_out_, true)) {
    os::say(STDERR_FILENO, "GPUHARNESS_CASE is set, so no case is run but " +
                               os::printable(os::shorten(settings_.only_case, 200)));
  }
  if (!picker_.wants(name)) return false;
  ++cases_left_;
  const bool first_round_of_run = iteration_.index == 0 && !picker_.is_resumed();
  if (supervisor_ != nullptr && first_round_of_run) supervisor_->send(protocol::CaseSelected{name});
  return true;
}

void Session::end_iteration() {
  cases_left_ = 0;
  round_has_failure_ = false;
  if (supervisor_ == nullptr) return;
  // Where there are no suites, nothing else ends the tear-down of the last case.
  supervisor_->send(protocol::PhaseBegan{Phase::program, ""});
  supervisor_->send(protocol::IterationEnded{});
}

void Session::begin_scope(journal::ScopeBegin begin) {
  const auto since_epoch = std::chrono::system_clock::now().time_since_epoch();
  begin.unix_ms = std::chrono::duration_cast<std::chrono::milliseconds>(since_epoch).count();
  begin.thread = gettid();
  begin.time = scope_began_at_ = os::now_ns();
  process_.launches.restart();
  capture_.attribution().begin_scope(process_.journal.next_scope());
  process_.journal.append(begin);
  expects_verdict_echo_ = false;
}

/// The sanitizer has written its reports by the time that a wait for the device returns.
void Session::end_scope(journal::ScopeEnd end) {
  if (supervisor_ != nullptr && unit_ != Unit::whole_program && process_.journal.has_children())
    supervisor_->ask<protocol::Ack>(protocol::CollectChildren{process_.journal.scope()});
  end.time = os::now_ns();
  std::error_code error;
  if (sanitizer_log_) end.sanitizer_log_bytes = file_size(*sanitizer_log_, error);
  process_.journal.append(end);
}

void Session::begin_setup_scope(const std::string& name) {
  begin_scope({.name = process_.journal.intern(name),
               .kind = unit_ == Unit::timed_loops ? ScopeKind::between_loops : ScopeKind::setup});
}

void Session::end_setup_scope(Phase next, const std::string& name) {
  if (!capture_.wait_and_flush(settings_.wait)) {
    setup_left_device_busy_ = true;
  } else if (!process_.faults.seen()) {
    process_.chain.tell(&intercept::Interceptor::note_setup_is_idle);
  }
  end_scope({.status = Status::passed});
  if (supervisor_ == nullptr) return;
  if (process_.faults.seen() && !std::exchange(fault_reported_, true)) {
    std::fflush(stdout);
    supervisor_->ask<protocol::Ack>(protocol::Faulted{});
  }
  supervisor_->send(protocol::PhaseBegan{next, name});
}

void Session::begin_suite(const std::string& name) {
  if (!reports_scopes()) return;
  suite_ = name;
  in_suite_ = true;
  end_setup_scope(Phase::suite_set_up, name);
  begin_setup_scope(name + " (set-up)");
}

void Session::end_suite() {
  if (memory_need_) memory_need_->store_if_changed();
  if (!reports_scopes()) return;
  in_suite_ = false;
  end_setup_scope(Phase::program, "");
  begin_setup_scope("(global tear-down and exit)");
}

void Session::begin_case_scope(const std::string& name, const char* file, int line) {
  case_ = name;
  end_setup_scope(Phase::test, case_);
  begin_scope({.name = process_.journal.intern(case_),
               .file = process_.journal.intern(file),
               .line = static_cast<std::uint32_t>(line),
               .kind = unit_ == Unit::timed_loops ? ScopeKind::timed_loop : ScopeKind::test,
               .iteration = static_cast<std::uint32_t>(iteration_.index),
               .seed = static_cast<std::uint32_t>(iteration_.seed),
               .first_seed = static_cast<std::uint32_t>(first_seed_)});
  watchdog_.watch_thread(gettid());
  process_.chain.begin_case(case_, picker_.is_replay_target(case_));
  in_case_ = true;
}

/// If the session gave up on a kernel that never ends, the next case would hang in this one's
/// place. So where a hang deadline will catch it, the wait has no limit of its own. That does not
/// hold if set-up has left a kernel running, because such a kernel is meant to stay.
os::Seconds Session::wait_limit() const {
  const bool until_deadline =
      has_deadline_ && settings_.wait_is_default && !setup_left_device_busy_;
  return until_deadline ? std::chrono::hours(24 * 365) : settings_.wait;
}

journal::ScopeId Session::end_case_scope(journal::ScopeEnd end, const std::string& next_setup) {
  process_.chain.end_case();
  std::fflush(
      stdout);  // What the supervisor prints about the case must follow the case's own lines.
  if (capture_.wait_and_flush(wait_limit()) && !process_.faults.seen())
    process_.chain.tell(&intercept::Interceptor::note_case_is_idle);
  in_case_ = false;
  const auto scope = process_.journal.scope();
  end_scope(end);
  begin_setup_scope(next_setup);
  return scope;
}

void Session::begin_case(const std::string& name, const char* file, int line) {
  if (memory_need_) memory_need_->begin_case(name);
  if (cases_left_ > 0) --cases_left_;
  if (reports_scopes()) begin_case_scope(name, file, line);
}

gpuharness_verdict Session::end_case(Status status, const gpuharness_case_result& result) {
  if (memory_need_) memory_need_->store_if_changed();
  verdict_ = {};
  if (reports_scopes()) {
    const auto scope =
        end_case_scope({.status = status, .host_ns = os::now_ns() - scope_began_at_},
                       in_suite_ ? suite_ + " (tear-down)" : "(after " + case_ + ")");
    if (supervisor_ != nullptr) {
      const protocol::CaseEnded ended{scope, to_protocol(case_, result)};
      verdict_ = supervisor_->ask<protocol::Verdict>(ended).value_or(protocol::Verdict{});
    }
  } else if (settings_.strict && !why_not_recording_.empty() && status == Status::passed) {
    // This is the only verdict that is given here, because there is no supervisor to give it.
    verdict_.failure_message =
        "GPUHARNESS_STRICT: the capture could not start: " + why_not_recording_;
  }

  verdict_properties_.clear();
  for (const auto& [name, value] : verdict_.properties)
    verdict_properties_.insert(verdict_properties_.end(), {name.c_str(), value.c_str()});
  verdict_properties_.push_back(nullptr);
  const bool fails = !verdict_.failure_message.empty();
  if (memory_need_) memory_need_->end_case(status != Status::failed && !fails);
  if (status == Status::failed || fails) round_has_failure_ = true;
  expects_verdict_echo_ = fails;
  return {fails ? verdict_.failure_message.c_str() : nullptr, verdict_properties_.data()};
}

TimedLoops& Session::timed_loops() {
  std::call_once(timed_loops_made_, [this] { timed_loops_ = std::make_unique<TimedLoops>(*this); });
  return *timed_loops_;
}

void Session::begin_loop(const std::string& benchmark) {
  if (!reports_scopes()) return;
  const bool replay_is_past_its_target = picker_.is_replay_target(case_) && case_ != benchmark;
  if (replay_is_past_its_target) std::exit(0);
  // Any fault that is found before the loop begins comes from this benchmark's set-up.
  if (supervisor_ != nullptr)
    supervisor_->send(protocol::PhaseBegan{Phase::suite_set_up, benchmark});
  begin_case_scope(benchmark, nullptr, 0);
}

void Session::end_loop(Status status, std::uint64_t iterations, std::uint64_t loop_ns) {
  if (!reports_scopes()) return;
  const auto scope =
      end_case_scope({.status = status, .iterations = iterations, .host_ns = loop_ns},
                     "(outside the timed loops, after " + case_ + ")");
  if (supervisor_ == nullptr) return;
  // A loop that went well may be only a calibration, so it needs no verdict.
  if (status == Status::failed || process_.faults.seen()) {
    // The supervisor reads this outcome only if the journal has lost the loop's own.
    const protocol::CaseResult outcome{case_, {{.message = "the benchmark failed"}}};
    supervisor_->ask<protocol::Verdict>(protocol::CaseEnded{scope, outcome});
  } else {
    supervisor_->send(protocol::PhaseBegan{Phase::suite_tear_down, case_});
  }
}

/// `cause` completes the sentence "the first launch after ...".
void Session::record_failure(journal::Failure failure, const std::string& cause) {
  failure.time = os::now_ns();
  failure.launches_before = process_.launches.count();
  process_.journal.append(failure);
  // Once gpuharness::capture() has started CUPTI, only a replay can be debugged.
  if (live_stop_ == nullptr || capture_.is_running()) return;
  if (failure.is_fatal != 0) return live_stop_->note_fatal_failure();
  live_stop_->arm(cause, failure.is_break_request != 0);
}

void Session::note_failure(const char* file, int line, const char* message, bool is_fatal) {
  if (!reports_scopes() || expects_verdict_echo_.exchange(false)) return;
  if (!in_case_ && supervisor_ != nullptr) supervisor_->send(protocol::FailedOutsideCase{});
  const std::string place = file != nullptr ? " at " + (file + (":" + std::to_string(line))) : "";
  record_failure({.file = process_.journal.intern(file),
                  .message = process_.journal.intern(message),
                  .line = static_cast<std::uint32_t>(std::max(line, 0)),
                  .is_fatal = is_fatal ? 1U : 0U},
                 "the failure" + place);
  process_.chain.note_failure(
      {file != nullptr ? file : "", line, message != nullptr ? message : ""});
}

void Session::request_break() {
  const bool is_debugged = is_replay_ || settings_.debug != settings::Debug::off;
  if (in_case_ && is_debugged) record_failure({.is_break_request = 1}, "break_at_next_launch()");
}

void Session::end_process(int status) {
  std::unique_lock lock(ending_);
  if (std::exchange(has_ended_, true)) return;
  lock.unlock();
  if (is_replay_ && process_.faults.seen()) end_replay_of_parent();
  const bool ends_the_case = unit_ == Unit::whole_program;
  if (ends_the_case) process_.chain.end_case();
  // A case that calls exit() is left without an end, so that the exit code decides its verdict. So
  // is a suite's set-up or tear-down that exits with an error.
  const bool cut_short = in_case_ || (in_suite_ && status != 0);
  if (ends_the_case || !cut_short) {
    if (capture_.wait_and_flush(settings_.wait) && !process_.faults.seen()) {
      process_.chain.tell(ends_the_case ? &intercept::Interceptor::note_case_is_idle
                                        : &intercept::Interceptor::note_setup_is_idle);
    }
    end_scope({.status = ends_the_case && (status & 0xff) != 0 ? Status::failed : Status::passed});
  }
  if (sanitizer_log_) {
    std::ofstream(os::Path(*sanitizer_log_).concat(protocol::exit_file_suffix)) << (status & 0xff);
  }
  if (capture_.is_stuck()) {
    // CUPTI's own exit handlers, which come next, would hang.
    std::fflush(nullptr);
    _exit(status);
  }
}

void Session::stop_in_forked_child() {
  lacks_journal_ = false;
  process_.journal.stop();
  process_.chain.stop();
  capture_.sink().abandon_regions();
}

}  // namespace gpuharness::listeners
