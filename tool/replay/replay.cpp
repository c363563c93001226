#include "tool/replay/replay.hpp"

#include <fcntl.h>

#include "common/os/signals.hpp"
#include "tool/analysis/assembler.hpp"
#include "tool/debugger/tools.hpp"

namespace gpuharness::debughooks {
namespace {

/// Variables that would make the replay select other cases or overwrite the run's reports.
bool steers_the_framework(const std::string& name) {
  return name.starts_with("GTEST_") || name == "XML_OUTPUT_FILE" || name == "GPUHARNESS_CASE" ||
         name == "GPUHARNESS_SHAKE" || name == "GPUHARNESS_INTERNAL_GPUS" ||
         name == "TEST_PREMATURE_EXIT_FILE" || name == "TESTBRIDGE_TEST_ONLY";
}

}  // namespace

Replayer::Replayer(const artifacts::Result& original, const config::Settings& settings)
    : invocation_(original.invocation), target_(original.ref), settings_(settings) {}

config::CaseRef Replayer::target_for(Reach reach) const {
  config::CaseRef target = target_;
  if (reach == Reach::original_order) return target;
  target.iteration = reach == Reach::twice ? 1 : 0;
  target.first_seed = target.seed;
  return target;
}

os::Command Replayer::command(Reach reach, protocol::Plan plan) const {
  if (!os::find_program(invocation_.program)) {
    throw std::runtime_error("the test program " + invocation_.program + " is not on this machine");
  }
  plan.target = target_for(reach);
  auto invocation =
      reach == Reach::original_order ? invocation_ : config::alone(invocation_, target_);
  if (reach != Reach::alone) invocation = config::in_original_order(invocation, plan.target);
  if (invocation.framework == config::Framework::benchmark) {
    invocation.arguments = config::for_capture_pass(invocation.arguments);
  }
  const bool unattached = invocation.framework == config::Framework::program;
  if (unattached) plan.unattached = invocation.program;
  os::write_file(scratch_.path() / "plan", os::pack(plan));

  os::Command command{invocation.program, {invocation.program}, invocation.directory};
  command.argv.insert(command.argv.end(), invocation.arguments.begin(), invocation.arguments.end());
  std::erase_if(command.environment,
                [](const auto& entry) { return steers_the_framework(entry.first); });
  for (const auto& [name, value] : invocation.environment) command.environment[name] = value;
  command.environment[protocol::plan_variable] = scratch_.path() / "plan";
  if (unattached) {
    // Through a link, because LD_PRELOAD cannot hold a path with a space.
    const os::Path link = scratch_.path() / "lib";
    if (!is_symlink(link)) create_directory_symlink(find_injection_library().parent_path(), link);
    std::string& preloaded = command.environment["LD_PRELOAD"];
    preloaded = os::trim(preloaded + " " + (link / protocol::injection_library).string());
  }
  return command;
}

Rehearsal Replayer::run(Reach reach, protocol::Plan plan, const os::Strings& wrapper) const {
  plan.journal = scratch_.path() / "journal";
  trace::Assembler assembler(os::open_file(plan.journal, O_RDWR | O_CREAT | O_TRUNC),
                             {settings_.max_events});
  os::Command replay = command(reach, plan);
  if (!wrapper.empty()) replay.program = wrapper[0];
  replay.argv.insert(replay.argv.begin(), wrapper.begin(), wrapper.end());

  Rehearsal rehearsal{reach};
  rehearsal.exit = os::run_logged(replay, scratch_.path() / "log", time_left());
  if (os::interrupted()) throw std::runtime_error("the replay was interrupted");
  rehearsal.output = os::read_tail(scratch_.path() / "log", 16 << 20);
  const auto iteration = target_for(reach).iteration;
  assembler.finish([&](trace::Scope&& scope) {
    const auto& released = scope.memory.older_released();
    if (rehearsal.scope) rehearsal.released_later.insert(released.begin(), released.end());
    if (!rehearsal.eventful() && scope.is_case() && scope.begin->iteration == iteration &&
        assembler.names().text(scope.begin->name) == target_.name) {
      rehearsal.scope = std::move(scope);
    }
  });
  rehearsal.names = assembler.names();
  return rehearsal;
}

Rehearsal Replayer::reproduce(const std::function<bool(const Rehearsal&)>& recurs,
                              const protocol::Plan& plan) const {
  Rehearsal alone = run(Reach::alone, plan);
  if (recurs(alone) || !alone.exit || !can_widen()) return alone;
  return run(Reach::original_order, plan);
}

}  // namespace gpuharness::debughooks
