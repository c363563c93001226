#include "tool/results/pipeline.hpp"

#include <fcntl.h>

#include "tool/frameworks/driver.hpp"
#include "tool/results/trace_stream.hpp"

namespace gpuharness::results {

// A live journal is opened for writing, so that its reader can give used chunks back to the file
// system.
Pipeline::Pipeline(RunInfo run, settings::Settings settings, const os::Path& journal,
                   JournalSource source, Receiver receive, std::uint64_t events_in_memory)
    : run_(std::move(run)),
      settings_(std::move(settings)),
      scratch_(journal.parent_path()),
      source_(source),
      receive_(std::move(receive)),
      assembler_(os::open_file(journal, source == JournalSource::live ? O_RDWR : O_RDONLY),
                 scope_limits(events_in_memory)) {}

/// Lets a very large scope stream into its trace, in place of staying in memory. That is not
/// possible at full detail, where stacks and arguments are looked up for a whole scope at once.
journal::Limits Pipeline::scope_limits(std::uint64_t events_in_memory) const {
  if (!settings_.profiling() || settings_.detail == settings::Detail::full) {
    return {settings_.max_events};
  }
  const auto open_stream = [this](const journal::Scope& scope) {
    const std::uint64_t origin = scope.begin ? scope.begin->time : 0;
    const bool has_device_records = settings_.has_device_records();
    return std::make_shared<TraceStream>(
        TraceEvents(assembler_.names(), run_.invocation.program, scratch_), origin,
        has_device_records);
  };
  return {settings_.max_events, open_stream, events_in_memory};
}

bool Pipeline::read(std::uint64_t most_chunks) {
  static const ProcessFate running{ProcessFate::Kind::running,
                                   "the journal lost the end of this case"};
  const auto accept = [this](journal::Scope&& scope) {
    if (scope.is_case() && frameworks::driver_for(run_.invocation).program_is_the_case()) {
      awaiting_exit_ = std::move(scope);
    } else {
      process_scope(scope, running);
    }
  };
  return assembler_.poll(accept, most_chunks);
}

void Pipeline::add_child(journal::ScopeId scope, std::string title, journal::JournalReader& journal,
                         bool has_ended) {
  journal::Scope records = assembler_.read_child(journal);
  const bool is_empty = records.calls.empty() && !records.used_gpu() && !records.fault &&
                        records.notices.empty() && records.gaps.empty() &&
                        records.bad_accesses.empty();
  if (is_empty) return;
  const bool has_failed = records.end ? records.end->status == journal::Status::failed : has_ended;
  children_.emplace(scope, journal::ChildScope{std::move(title), std::move(records), has_failed});
}

std::string Pipeline::finish(const ProcessFate& process) {
  // Each scope is held back until it is known whether it is the last.
  std::optional<journal::Scope> last = std::move(awaiting_exit_);
  assembler_.finish([&](journal::Scope&& scope) {
    if (last) process_scope(*last, process);
    last = std::move(scope);
  });
  if (last) {
    while (auto child = children_.extract(last_scope)) last->add_child(std::move(child.mapped()));
    process_scope(*last, process);
  }
  const std::string write_error = writer_.finish();
  LeakWatch::Outcome leaks = leak_watch_.finish(assembler_.names(), stacks_);
  leak_suspects_ = std::move(leaks.to_confirm);
  return write_error.empty() ? leaks.write_error : write_error;
}

void Pipeline::process_scope(journal::Scope& scope, const ProcessFate& process) {
  const journal::Names& names = assembler_.names();
  while (auto child = children_.extract(scope.id)) scope.add_child(std::move(child.mapped()));
  leak_watch_.follow(scope, names);
  analysis::Findings others;
  if (other_findings_ && scope.begin)
    others = other_findings_(scope, names.text(scope.begin->name));
  std::optional<JudgedScope> judged = analyser_.describe(scope, names, process, !others.empty());
  if (!judged) return;
  // A result that the supervisor saved before it died may hold what its replays found.
  if (source_ == JournalSource::abandoned && exists(judged->attempt.result_file())) return;
  analyser_.apply_rules(*judged, scope, names);
  for (auto& finding : others)
    judged->add_finding(std::move(finding), JudgedScope::FoundBy::analysis, settings_.rules);
  judged->apply_verdict();
  if (before_writing_) before_writing_(*judged);
  launch_places_.add_to(judged->attempt.result, names);
  writer_.write(*judged, scope, names);
  if (judged->may_leak) {
    leak_watch_.watch(*judged, judged->action_for(analysis::leak_rule, settings_.rules));
  }
  receive_(std::move(*judged));
}

}  // namespace gpuharness::results
