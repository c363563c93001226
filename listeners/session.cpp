#include "listeners/session.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "debughooks/launch_gate.hpp"
#include "harness/capture/capture.hpp"
#include "harness/trace/journal_writer.hpp"

namespace gpuharness::listeners {

namespace journal = trace::journal;
namespace launch_gate = debughooks::launch_gate;
using trace::Status;

/// Only now, because a framework may execute the program again on its way into main.
void Session::begin_program() const {
  if (supervisor_ != nullptr) supervisor_->keep_private();
  if (plan_) unsetenv(protocol::plan_variable);
}

void Session::begin_scope(trace::ScopeBegin begin) {
  const auto wall = std::chrono::system_clock::now().time_since_epoch();
  begin.unix_ms = std::chrono::duration_cast<std::chrono::milliseconds>(wall).count();
  begin.thread = gettid();
  begin.time = os::now_ns();
  capture::begin_scope(journal::next_scope());
  journal::append(begin);
  judged_ = false;
}

void Session::end_scope(Status status) {
  if (journal::scope() == 0) return;
  capture::settle();
  journal::append(trace::ScopeEnd{os::now_ns(), status});
}

void Session::begin_setup(const std::string& name) {
  if (!journal::is_open()) return;
  end_scope(Status::passed);
  begin_scope({.name = journal::intern(name), .kind = trace::ScopeKind::setup});
}

void Session::begin_case(const detail::Case& test) {
  if (!journal::is_open()) return;
  if (!first_seed_) first_seed_ = test.seed;
  end_scope(Status::passed);
  begin_scope({.name = journal::intern(test.name),
               .file = journal::intern(test.file),
               .line = static_cast<std::uint32_t>(test.line),
               .kind = trace::ScopeKind::test,
               .iteration = static_cast<std::uint32_t>(test.iteration),
               .seed = static_cast<std::uint32_t>(test.seed),
               .first_seed = *first_seed_});
  launch_gate::begin_case(test.name, is_replay_target(test.name, test.iteration));
  in_case_ = true;
}

detail::Verdict Session::end_case(Status status, const std::string& next_setup) {
  verdict_ = {};
  if (journal::is_open()) {
    in_case_ = false;
    launch_gate::end_case();
    const auto scope = journal::scope();
    end_scope(status);
    begin_scope({.name = journal::intern(next_setup), .kind = trace::ScopeKind::setup});
    std::fflush(stdout);  // The supervisor's lines come after the case's own.
    if (supervisor_ != nullptr) {
      verdict_ = supervisor_->ask<protocol::Verdict>(protocol::CaseEnded{scope}).value_or(verdict_);
    }
  } else if (settings_.strict && !unavailable_.empty() && status == Status::passed) {
    verdict_.objection = "GPUHARNESS_STRICT: the capture could not start: " + unavailable_;
  }
  judged_ = !verdict_.objection.empty();
  properties_.clear();
  for (const auto& [name, value] : verdict_.properties) {
    properties_.insert(properties_.end(), {name.c_str(), value.c_str()});
  }
  properties_.push_back(nullptr);
  return {judged_ ? verdict_.objection.c_str() : nullptr, properties_.data()};
}

void Session::note_failure(const char* file, int line, const char* message, bool by_hand) {
  // The objection comes back as a failure of the case, which is already on record.
  if (!journal::is_open() || judged_.exchange(false)) return;
  if (by_hand && !plan_ && settings_.debug == config::Debug::off) return;
  journal::append(trace::Failure{os::now_ns(), journal::launches_so_far(), journal::intern(file),
                                 journal::intern(message),
                                 static_cast<std::uint32_t>(std::max(line, 0)), by_hand ? 1U : 0U});
  const std::string place = file != nullptr ? " at " + (file + (":" + std::to_string(line))) : "";
  launch_gate::arm(by_hand ? "break_at_next_launch()" : "the failure" + place);
}

bool Session::is_replay_target(const std::string& name, int iteration) const {
  return plan_ && name == plan_->target.name &&
         static_cast<std::uint32_t>(iteration) == plan_->target.iteration;
}

bool Session::wants_case(const std::string& name, int iteration) {
  if (past_target_ || (!settings_.only_case.empty() && name != settings_.only_case)) return false;
  past_target_ = is_replay_target(name, iteration);
  return true;
}

void Session::at_exit(int status, void* session) {
  auto& self = *static_cast<Session*>(session);
  const bool forked = current() == nullptr;
  if (!forked && !self.in_case_) self.end_scope(Status::passed);
  if (!forked && capture::is_stuck()) {
    std::fflush(nullptr);
    _exit(status);
  }
}

}  // namespace gpuharness::listeners
