#include "tool/replay/capsules/capsule_debugging.hpp"

#include "tool/replay/capsules/capsule_runner.hpp"
#include "tool/replay/capsules/capsule_text.hpp"
#include "tool/replay/stop_plan.hpp"

namespace gpuharness::replay {
namespace {

/// Each file gets a numbered folder, so that no path in the capsule decides where it is written.
support::PathMap unpack_sources(const capsule::Capsule& capsule, const os::Path& folder) {
  constexpr std::size_t longest_name = 200;
  support::PathMap moved;
  std::size_t number = 0;
  for (const auto& [path, text] : capsule.sources) {
    const std::string name = os::Path(path).filename();
    if (name.empty() || name == "." || name == ".." || name.size() > longest_name ||
        os::printable(name) != name)
      continue;
    const os::Path copy = folder / std::to_string(++number) / name;
    create_directory(copy.parent_path());
    os::write_file(copy, text);
    moved.add(path, copy);
  }
  return moved;
}

StopPlan plan_for_capsule(const capsule::Capsule& capsule) {
  using Ending = capsule::Outcome::Ending;
  StopPlan plan{.stop = {1, capsule_title(capsule) + doubts_about_ending(capsule)}};
  if (capsule.outcome.ending == Ending::faulted) plan.stop.description += advice_at_faulting_launch;
  plan.stop.description += "\n" + printable_lines(capsule.origin.arguments);
  if (capsule.outcome.ending == Ending::still_running) {
    plan.interrupt = {.launch = 1, .after_seconds = 0.5};
    return plan;
  }
  const capsule::BlamedStore& store = capsule.store;
  analysis::Finding place{
      .file = store.file, .line = store.line, .block = store.block, .thread = store.thread};
  if (store.has_code_offset) place.code_offset = store.code_offset;
  plan.stop.destination = debugger::destination_of(place, /*is_graph_launch=*/false);
  return plan;
}

}  // namespace

bool debug_capsule(const results::OpenedCapsule& opened, const settings::Settings& settings) {
  const CapsuleRunner runner(opened.encoded_file());
  const os::ScratchDir sources;
  const StopPlan plan = plan_for_capsule(opened.capsule());
  results::Attempt attempt{.result = runner.as_case()};
  Diagnosis diagnosis{.occasion = Occasion::debug, .attempt = attempt, .settings = settings};
  diagnosis.planned_stop = &plan;
  diagnosis.moved_folders = unpack_sources(opened.capsule(), sources.path());
  run_passes(diagnosis);
  runner.throw_if_it_failed();
  return diagnosis.answered;
}

}  // namespace gpuharness::replay
