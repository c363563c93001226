#include "listeners/session.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "common/journal/writer.hpp"
#include "debughooks/launch_gate.hpp"
#include "debughooks/watchdog.hpp"
#include "harness/capture/capture.hpp"
#include "harness/intercept/faults.hpp"
#include "harness/shake/shake.hpp"

namespace gpuharness::listeners {

namespace launch_gate = debughooks::launch_gate;
using journal::Status;
using protocol::Phase;

/// Only now, because a framework may execute the program again on its way into main.
void Session::begin_program() {
  if (supervisor_ != nullptr) supervisor_->keep_private();
  if (is_replay_) unsetenv(protocol::replay_variable);
}

void Session::begin_iteration(const detail::Iteration& iteration) {
  iteration_ = iteration;
  if (iteration.index == 0) first_seed_ = iteration.seed;
  picker_.begin_iteration(iteration.index);
  if (supervisor_ == nullptr) return;
  supervisor_->tell(protocol::IterationBegan{iteration.index, iteration.count,
                                             static_cast<std::uint32_t>(iteration.seed),
                                             iteration.stops_at_failure});
}

void Session::begin_scope(journal::ScopeBegin begin) {
  const auto wall = std::chrono::system_clock::now().time_since_epoch();
  begin.unix_ms = std::chrono::duration_cast<std::chrono::milliseconds>(wall).count();
  begin.thread = gettid();
  begin.time = scope_began_at_ = os::now_ns();
  capture::begin_scope(journal::next_scope());
  journal::append(begin);
  judged_ = false;
}

void Session::begin_setup(const std::string& name) {
  begin_scope({.name = journal::intern(name), .kind = setup_kind_});
}

void Session::end_setup(Phase next, const std::string& name) {
  if (!capture::settle(settings_.wait)) device_stays_busy_ = true;
  journal::append(journal::ScopeEnd{os::now_ns(), Status::passed});
  if (supervisor_ == nullptr) return;
  if (capture::faults::seen() && !std::exchange(fault_reported_, true)) {
    std::fflush(stdout);
    supervisor_->ask<protocol::Ack>(protocol::Faulted{});
  }
  supervisor_->tell(protocol::PhaseBegan{next, name});
}

void Session::begin_suite(const std::string& name) {
  if (!journal::is_open()) return;
  suite_ = name;
  end_setup(Phase::suite_set_up, name);
  begin_setup(name + " (set-up)");
}

void Session::end_suite() {
  if (!journal::is_open()) return;
  end_setup(Phase::program, "");
  begin_setup("(global tear-down and exit)");
}

void Session::open_case(const detail::Case& test, journal::ScopeKind kind) {
  case_ = test.name;
  end_setup(Phase::test, case_);
  begin_scope({.name = journal::intern(case_),
               .file = journal::intern(test.file),
               .line = static_cast<std::uint32_t>(test.line),
               .kind = kind,
               .iteration = static_cast<std::uint32_t>(iteration_.index),
               .seed = static_cast<std::uint32_t>(iteration_.seed),
               .first_seed = static_cast<std::uint32_t>(first_seed_)});
  capture::shake::begin_case(case_);
  debughooks::watchdog::watch_thread(gettid());
  launch_gate::begin_case(case_, picker_.is_replay_target(case_));
  in_case_ = true;
}

/// Going on past a kernel that never ends would hang the next case in this one's place. But one
/// that set-up left running is meant to stay.
os::Seconds Session::wait_limit() const {
  const bool until_deadline = has_deadline_ && settings_.wait_is_default && !device_stays_busy_;
  return until_deadline ? std::chrono::hours(24 * 365) : settings_.wait;
}

journal::ScopeId Session::close_case(journal::ScopeEnd end, const std::string& next_setup) {
  launch_gate::end_case();
  std::fflush(stdout);  // The supervisor's lines come after the case's own.
  capture::settle(wait_limit());
  in_case_ = false;
  const auto scope = journal::scope();
  end.time = os::now_ns();
  journal::append(end);
  begin_setup(next_setup);
  return scope;
}

void Session::begin_loop(const std::string& benchmark) {
  if (!journal::is_open()) return;
  if (picker_.is_replay_target(case_) && case_ != benchmark) std::exit(0);
  // A fault that is found now comes from this benchmark's set-up.
  if (supervisor_ != nullptr)
    supervisor_->tell(protocol::PhaseBegan{Phase::suite_set_up, benchmark});
  open_case({benchmark.c_str()}, journal::ScopeKind::timed_loop);
}

void Session::end_loop(Status status, std::uint64_t iterations, std::uint64_t loop_ns) {
  if (!journal::is_open()) return;
  const auto scope = close_case({.status = status, .iterations = iterations, .host_ns = loop_ns},
                                "(outside the timed loops, after " + case_ + ")");
  if (supervisor_ == nullptr) return;
  if (status == Status::failed || capture::faults::seen()) {
    supervisor_->ask<protocol::Verdict>(protocol::CaseEnded{scope, {case_}});
  } else {
    supervisor_->tell(protocol::PhaseBegan{Phase::suite_tear_down, case_});
  }
}

void Session::begin_case(const detail::Case& test) {
  if (journal::is_open()) open_case(test, journal::ScopeKind::test);
}

detail::Verdict Session::end_case(Status status, const detail::Outcome& outcome) {
  verdict_ = {};
  if (journal::is_open()) {
    const auto scope = close_case({.status = status, .host_ns = os::now_ns() - scope_began_at_},
                                  suite_ + " (tear-down)");
    if (supervisor_ != nullptr) {
      const protocol::CaseEnded ended{scope, copy_of(case_, outcome)};
      verdict_ = supervisor_->ask<protocol::Verdict>(ended).value_or(verdict_);
    }
  } else if (settings_.strict && !unavailable_.empty() && status == Status::passed) {
    verdict_.failure_message = "GPUHARNESS_STRICT: the capture could not start: " + unavailable_;
  }
  judged_ = !verdict_.failure_message.empty();
  properties_.clear();
  for (const auto& [name, value] : verdict_.properties) {
    properties_.insert(properties_.end(), {name.c_str(), value.c_str()});
  }
  properties_.push_back(nullptr);
  return {judged_ ? verdict_.failure_message.c_str() : nullptr, properties_.data()};
}

void Session::note_failure(const char* file, int line, const char* message, bool is_break_request) {
  // The objection comes back as a failure of the case, which is already on record.
  if (!journal::is_open() || judged_.exchange(false)) return;
  if (is_break_request && (!in_case_ || (!is_replay_ && settings_.debug == settings::Debug::off)))
    return;
  journal::append(journal::Failure{
      os::now_ns(), journal::launches_so_far(), journal::intern(file), journal::intern(message),
      static_cast<std::uint32_t>(std::max(line, 0)), is_break_request ? 1U : 0U});
  const std::string place = file != nullptr ? " at " + (file + (":" + std::to_string(line))) : "";
  launch_gate::arm(is_break_request ? "break_at_next_launch()" : "the failure" + place);
}

void Session::at_exit(int status, void* session) {
  auto& self = *static_cast<Session*>(session);
  if (current() == nullptr) return;  // A forked child.
  const bool is_the_case = self.framework_ == protocol::framework::program;
  if (is_the_case) launch_gate::end_case();
  if (is_the_case || !self.in_case_) {
    capture::settle(self.settings_.wait);
    journal::append(journal::ScopeEnd{
        os::now_ns(), is_the_case && status != 0 ? Status::failed : Status::passed});
  }
  if (capture::is_stuck()) {
    std::fflush(nullptr);
    _exit(status);
  }
}

}  // namespace gpuharness::listeners
