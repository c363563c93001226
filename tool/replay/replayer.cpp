#include "tool/replay/replayer.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "common/protocol/ctest_variables.hpp"
#include "common/protocol/preloading.hpp"
#include "common/protocol/secrets.hpp"
#include "common/protocol/variables.hpp"
#include "common/protocol/version.hpp"
#include "tool/analysis/assembler.hpp"
#include "tool/debugger/tools.hpp"
#include "tool/frameworks/driver.hpp"
#include "tool/frameworks/invocations.hpp"
#include "tool/replay/early_preload.hpp"
#include "tool/support/signals.hpp"

namespace gpuharness::replay {
namespace {

constexpr std::size_t longest_replay_output = 16 << 20;
const protocol::CaseRef child_target{"(child process)"};

/// Whether a replay that inherited this variable would differ from the recorded run, or would
/// overwrite that run's reports.
bool would_change_a_replay(const std::string& variable) {
  return frameworks::steers_a_framework(variable) || variable == "GPUHARNESS_CASE" ||
         variable == "GPUHARNESS_SHAKE" || variable == "GPUHARNESS_SANITIZE" ||
         variable == protocol::offered_gpus_variable || variable == protocol::cases_variable ||
         variable == protocol::controller_variable || variable == protocol::listener_variable ||
         variable == protocol::library_variable || variable == protocol::child_defaults_variable;
}

CaseExecution execution_in(const journal::Scope& scope, const journal::Names& names) {
  return {.name = names.text(scope.begin->name),
          .scope = scope.id,
          .ended = scope.end.has_value(),
          .passed = !scope.needs_attention() && scope.end->status == journal::Status::passed,
          .freed_older_memory = !scope.memory.older_released().empty()};
}

/// Reads a replay's journal, and keeps the scope of the case `target`.
void read_target(analysis::Assembler& assembler, const protocol::CaseRef& target,
                 ReplayResult& result) {
  assembler.finish([&](journal::Scope&& scope) {
    result.memory.follow(scope, assembler.names());
    if (!scope.memory.changes().empty()) result.saw_allocations = true;
    if (scope.is_case()) result.cases.push_back(execution_in(scope, assembler.names()));
    const bool is_target = scope.is_case() && scope.begin->iteration == target.iteration &&
                           assembler.names().text(scope.begin->name) == target.name;
    // If several scopes fit, the first that went wrong is kept, or else the last.
    if (is_target && !result.needs_attention()) result.scope = std::move(scope);
  });
  result.names = assembler.names();
}

}  // namespace

std::string ReplayResult::ending() const {
  constexpr std::size_t bytes_searched = 4096;
  const std::string tail = output.substr(output.size() - std::min(output.size(), bytes_searched));
  const os::Strings lines = os::split(os::trim(tail), "\r\n");
  const std::string text = "with " + exit->describe();
  return lines.empty() ? text : text + "; its last line was: " + os::shorten(lines.back(), 240);
}

std::optional<std::string> ReplayResult::why_case_did_not_run() const {
  if (!scope && !exit) return "the replay ran out of time before it reached the case";
  if (!scope) return "the replay did not reach the case, and ended " + ending();
  const bool skipped = scope->end && scope->end->status == journal::Status::skipped;
  if (skipped && !scope->fault) return "in the replay the case was skipped";
  return std::nullopt;
}

support::Command command_of(const protocol::Invocation& invocation) {
  support::Command command{invocation.program, {invocation.program}, invocation.directory};
  command.argv.insert(command.argv.end(), invocation.arguments.begin(), invocation.arguments.end());
  std::erase_if(command.environment,
                [](const auto& entry) { return would_change_a_replay(entry.first); });
  for (const auto& [name, value] : invocation.environment) command.environment[name] = value;
  return command;
}

Replayer::Replayer(const results::Result& original, const settings::Settings& settings,
                   os::Seconds time_limit)
    : invocation_(original.invocation),
      target_(original.ref),
      has_earlier_cases_(original.can_run_earlier_cases()),
      max_events_(settings.max_events),
      follows_children_(original.fault && !original.fault->process.empty()),
      time_limit_(time_limit) {}

Replayer::Replayer(protocol::Invocation invocation, os::Strings cases, std::uint32_t seed,
                   const settings::Settings& settings, os::Seconds time_limit)
    : invocation_(std::move(invocation)),
      target_{.iteration = 1, .seed = seed, .first_seed = seed},
      named_cases_(std::move(cases)),
      max_events_(settings.max_events),
      time_limit_(time_limit) {}

void Replayer::announce_earlier_cases() const {
  os::say(STDOUT_FILENO, "replaying " + target_.name + " once more, after the " +
                             os::counted(target_.earlier_cases, "case", "cases") +
                             " that ran before it");
}

/// Says where the case will stand in the replay's own process.
protocol::CaseRef Replayer::target_for(Selection selection) const {
  protocol::CaseRef target = target_;
  if (selection != Selection::case_alone) return target;
  target.iteration = 0;
  target.first_seed = target.seed;
  // The replay runs no other case, so it must not wait for the one that began the original process.
  target.first_case.clear();
  return target;
}

protocol::Invocation Replayer::invocation_for(Selection selection) const {
  const frameworks::Driver& driver = frameworks::driver_for(invocation_);
  protocol::Invocation invocation = selection == Selection::case_alone
                                        ? driver.alone(invocation_, target_)
                                        : driver.in_original_order(invocation_, target_);
  invocation.arguments = driver.for_replay(invocation.arguments);
  return invocation;
}

/// The library is reached through a link, because LD_PRELOAD cannot hold a path with a space.
void Replayer::preload_harness(support::Command& command) const {
  const os::Path link = scratch_.path() / "lib";
  if (!is_symlink(link)) {
    create_directory_symlink(debugger::find_injection_library().parent_path(), link);
  }
  std::string& preloaded = command.environment["LD_PRELOAD"];
  preloaded = os::trim(preloaded + " " + (link / protocol::injection_library).string());
  protocol::let_asan_accept_preloading(command.environment);
}

/// The children run the same pass, each as a case of its own.
void Replayer::include_children(protocol::ReplayRequest& request) const {
  const os::Path folder = scratch_.path() / "children";
  remove_all(folder);
  create_directory(folder);
  const protocol::ReplayRequest for_children{.pass = request.pass,
                                             .target = child_target,
                                             .journal = folder / "journal",
                                             .is_for_children = true};
  request.child_request = scratch_.path() / "request-for-children";
  request.child_preload = link_to_preload(scratch_.path());
  os::write_file(request.child_request, protocol::pack_versioned(for_children));
}

void Replayer::take_faulted_child(ReplayResult& result) const {
  for (const auto& journal : std::filesystem::directory_iterator(scratch_.path() / "children")) {
    analysis::Assembler assembler(os::open_file(journal, O_RDONLY), {max_events_});
    ReplayResult child{.selection = result.selection, .exit = result.exit, .is_of_child = true};
    read_target(assembler, child_target, child);
    // Where several have faulted, the first may have caused the faults of the others.
    if (!child.faulted() ||
        (result.faulted() && result.scope->fault->time < child.scope->fault->time))
      continue;
    child.output = std::move(result.output);
    result = std::move(child);
  }
}

support::Command Replayer::command(Selection selection, const protocol::Pass& pass,
                                   const std::string& journal) const {
  if (!os::find_program(invocation_.program)) {
    throw std::runtime_error("the test program " + invocation_.program + " is not on this machine");
  }
  support::Command command = command_of(invocation_for(selection));
  protocol::ReplayRequest request{.pass = pass,
                                  .target = target_for(selection),
                                  .journal = journal,
                                  .only_cases = named_cases_};
  if (frameworks::driver_for(invocation_).program_is_the_case()) {
    request.unattached_program = invocation_.program;
    preload_harness(command);
  }
  preload_if_needed(command, scratch_.path());
  if (follows_children_ && !journal.empty()) include_children(request);
  const os::Path request_file = scratch_.path() / "request";
  os::write_file(request_file, protocol::pack_versioned(request));
  command.environment[protocol::replay_variable] = request_file;
  return command;
}

ReplayResult Replayer::run(Selection selection, const protocol::Pass& pass,
                           const os::Strings& wrapper) const {
  const os::Path journal = scratch_.path() / "journal";
  const os::Path log = scratch_.path() / "log";
  analysis::Assembler assembler(os::open_file(journal, O_RDWR | O_CREAT | O_TRUNC), {max_events_});
  support::Command replay = command(selection, pass, journal);
  if (!wrapper.empty()) {
    replay.program = wrapper[0];
    protocol::let_asan_accept_preloading(replay.environment);
  }
  replay.argv.insert(replay.argv.begin(), wrapper.begin(), wrapper.end());

  replay.ends_group = follows_children_;
  ReplayResult result{selection};
  result.exit = support::run_logged(replay, log, time_left());
  if (support::interrupted()) throw std::runtime_error("the replay was interrupted");
  result.output = protocol::without_secrets_of(invocation_.arguments,
                                               os::read_tail(log, longest_replay_output));
  read_target(assembler, target_for(selection), result);
  if (follows_children_) take_faulted_child(result);
  return result;
}

bool Replayer::run_unrecorded(Selection selection, const protocol::Pass& pass) const {
  const auto exit =
      support::run_logged(command(selection, pass), scratch_.path() / "log", time_left());
  if (support::interrupted()) throw std::runtime_error("the replay was interrupted");
  return exit.has_value();
}

ReplayResult Replayer::reproduce(const std::function<bool(const ReplayResult&)>& recurs,
                                 const protocol::Pass& pass) const {
  ReplayResult alone = run(Selection::case_alone, pass);
  const bool out_of_time = !alone.exit;
  if (recurs(alone) || out_of_time || !has_earlier_cases()) return alone;
  announce_earlier_cases();
  return run(Selection::original_order, pass);
}

}  // namespace gpuharness::replay
