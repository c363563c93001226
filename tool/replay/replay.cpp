#include "tool/replay/replay.hpp"

#include <fcntl.h>

#include "tool/analysis/assembler.hpp"
#include "tool/debugger/tools.hpp"
#include "tool/frameworks/invocations.hpp"
#include "tool/support/signals.hpp"

namespace gpuharness::replay {
namespace {

/// Variables that would make the replay select other cases or overwrite the run's reports.
bool steers_the_framework(const std::string& name) {
  return name.starts_with("GTEST_") || name == "XML_OUTPUT_FILE" || name == "GPUHARNESS_CASE" ||
         name == "GPUHARNESS_SHAKE" || name == "GPUHARNESS_INTERNAL_GPUS" ||
         name == "TEST_PREMATURE_EXIT_FILE" || name == "TESTBRIDGE_TEST_ONLY";
}

}  // namespace

Replayer::Replayer(const results::Result& original, const settings::Settings& settings)
    : invocation_(original.invocation), target_(original.ref), settings_(settings) {}

protocol::CaseRef Replayer::target_for(Reach reach) const {
  protocol::CaseRef target = target_;
  if (reach == Reach::original_order) return target;
  target.iteration = reach == Reach::twice ? 1 : 0;
  target.first_seed = target.seed;
  return target;
}

support::Command Replayer::command(Reach reach, const protocol::Pass& pass,
                                   const std::string& journal) const {
  if (!os::find_program(invocation_.program)) {
    throw std::runtime_error("the test program " + invocation_.program + " is not on this machine");
  }
  protocol::ReplayRequest request{pass, target_for(reach), journal};
  auto invocation =
      reach == Reach::original_order ? invocation_ : frameworks::alone(invocation_, target_);
  if (reach != Reach::alone) invocation = frameworks::in_original_order(invocation, request.target);
  if (invocation.framework == protocol::framework::benchmark) {
    invocation.arguments = frameworks::for_capture_pass(invocation.arguments);
  }
  const bool unattached = invocation.framework == protocol::framework::program;
  if (unattached) request.unattached_program = invocation.program;
  os::write_file(scratch_.path() / "plan", protocol::pack_versioned(request));

  support::Command command{invocation.program, {invocation.program}, invocation.directory};
  command.argv.insert(command.argv.end(), invocation.arguments.begin(), invocation.arguments.end());
  std::erase_if(command.environment,
                [](const auto& entry) { return steers_the_framework(entry.first); });
  for (const auto& [name, value] : invocation.environment) command.environment[name] = value;
  command.environment[protocol::replay_variable] = scratch_.path() / "plan";
  if (unattached) {
    // Through a link, because LD_PRELOAD cannot hold a path with a space.
    const os::Path link = scratch_.path() / "lib";
    if (!is_symlink(link))
      create_directory_symlink(debugger::find_injection_library().parent_path(), link);
    std::string& preloaded = command.environment["LD_PRELOAD"];
    preloaded = os::trim(preloaded + " " + (link / protocol::injection_library).string());
  }
  return command;
}

ReplayResult Replayer::run(Reach reach, const protocol::Pass& pass,
                           const os::Strings& wrapper) const {
  const std::string journal = scratch_.path() / "journal";
  analysis::Assembler assembler(os::open_file(journal, O_RDWR | O_CREAT | O_TRUNC),
                                {settings_.max_events});
  support::Command replay = command(reach, pass, journal);
  if (!wrapper.empty()) replay.program = wrapper[0];
  replay.argv.insert(replay.argv.begin(), wrapper.begin(), wrapper.end());

  ReplayResult rehearsal{reach};
  rehearsal.exit = support::run_logged(replay, scratch_.path() / "log", time_left());
  if (support::interrupted()) throw std::runtime_error("the replay was interrupted");
  rehearsal.output = os::read_tail(scratch_.path() / "log", 16 << 20);
  const auto iteration = target_for(reach).iteration;
  assembler.finish([&](journal::Scope&& scope) {
    const auto& released = scope.memory.older_released();
    if (rehearsal.scope) rehearsal.released_later.insert(released.begin(), released.end());
    if (!rehearsal.needs_attention() && scope.is_case() && scope.begin->iteration == iteration &&
        assembler.names().text(scope.begin->name) == target_.name) {
      rehearsal.scope = std::move(scope);
    }
  });
  rehearsal.names = assembler.names();
  return rehearsal;
}

ReplayResult Replayer::reproduce(const std::function<bool(const ReplayResult&)>& recurs,
                                 const protocol::Pass& pass) const {
  ReplayResult alone = run(Reach::alone, pass);
  if (recurs(alone) || !alone.exit || !can_widen()) return alone;
  return run(Reach::original_order, pass);
}

}  // namespace gpuharness::replay
