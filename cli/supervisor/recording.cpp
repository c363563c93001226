#include "cli/supervisor/recording.hpp"

#include <fcntl.h>

namespace gpuharness::cli {

Recording::Recording(const protocol::Hello& hello, Console& console)
    : console_(console),
      run_{"", hello.invocation, hello.settings},
      settings_(config::parse(hello.settings)),
      folder_(settings_.dir, run_),
      assembler_(os::open_file(journal(), O_RDONLY), settings_.max_events),
      recorder_(run_, settings_) {}

void Recording::record(trace::Scope& scope, const artifacts::Ending& ending) {
  auto recorded = recorder_.record(scope, assembler_.names(), ending);
  if (!recorded) return;
  console_.report(*recorded);
  if (scope.is_case()) last_case_ = {scope.id, std::move(*recorded), !scope.failures.empty()};
}

void Recording::follow() {
  assembler_.poll([this](trace::Scope&& scope) {
    record(scope, {trace::Status::passed, "the journal lost the end of this case"});
  });
}

void Recording::debug_live(pid_t pid, const protocol::StopRequest& request) {
  live_ = debughooks::debug_live(pid, request, settings_);
}

void Recording::debug_last_case() {
  const auto live = std::exchange(live_, {});
  debughooks::save_transcript(last_case_->recorded.attempt, live.transcript);
  if (settings_.debug != config::Debug::off && last_case_->armed && !live.settled) {
    debughooks::debug_replay(last_case_->recorded.attempt, {}, settings_);
  }
}

protocol::Verdict Recording::case_ended(trace::ScopeId scope) {
  follow();
  if (!last_case_ || last_case_->scope != scope) {
    const std::string problem = "cases are going unrecorded: the journal in " +
                                journal().parent_path().string() + " cannot grow";
    console_.trouble(problem);
    return {settings_.strict ? "GPUHARNESS_STRICT: " + problem : ""};
  }
  debug_last_case();
  protocol::Verdict verdict{last_case_->recorded.objection};
  if (settings_.profiling()) {
    for (const auto& [name, value] : last_case_->recorded.attempt.result.totals.named()) {
      verdict.properties[std::string("gpuharness_") + name] = std::to_string(value);
    }
  }
  last_case_.reset();
  return verdict;
}

void Recording::process_ended(const os::Exit& exit) {
  follow();
  assembler_.finish([&](trace::Scope&& scope) {
    const bool crashed = scope.is_case() || exit.signal != 0;
    record(scope, {crashed ? trace::Status::crashed : trace::Status::passed,
                   "the process ended with " + exit.describe()});
  });
  if (last_case_) debug_last_case();
}

}  // namespace gpuharness::cli
