// `gpuharness extract` replays a stored case, and writes one of its launches as a capsule.

#include <unistd.h>

#include "tool/commands/commands.hpp"
#include "tool/commands/replay_consent.hpp"
#include "tool/replay/capsules/extraction.hpp"
#include "tool/replay/release_check.hpp"
#include "tool/report/units.hpp"
#include "tool/results/capsule_file.hpp"
#include "tool/support/signals.hpp"

namespace gpuharness::commands {
namespace {

/// The check comes before a replay that may take long.
void require_writable_capsule(const os::Path& file) {
  if (exists(file) && !results::is_capsule_file(file) && !(is_regular_file(file) && is_empty(file)))
    throw std::runtime_error("-o: " + file.string() + " exists, and is not a capsule");
  const os::Path folder = absolute(file).parent_path();
  if (access(folder.c_str(), W_OK | X_OK) != 0)
    os::throw_errno("-o: cannot write in " + folder.string());
}

}  // namespace

int extract(const CaseArgument& which, std::optional<std::uint64_t> launch,
            const std::string& output) {
  const settings::Settings settings = settings::parse(settings::gather());
  results::Attempt attempt = which.find_to_replay();
  const replay::LaunchChoice choice = replay::choose_launch(attempt.result, launch);
  const os::Path file = !output.empty() ? output
                                        : results::portable_name(attempt.result.ref.name) + "-" +
                                              std::to_string(choice.launch) + ".capsule";
  require_writable_capsule(file);
  const support::PathMap moved = replay::show_and_confirm(attempt, consent_of(which)).moved;
  support::hold_signals();
  replay::require_same_release(attempt.result);

  const replay::ExtractedCapsule extracted =
      replay::extract_capsule({.original = attempt.result,
                               .settings = settings,
                               .choice = choice,
                               .time_limit = settings.replay_limit,
                               .may_run_earlier_cases = true,
                               .moved = moved});
  os::write_file(file, extracted.file_content);
  os::say(STDOUT_FILENO, extracted.description + "\nin a first replay: " + extracted.check +
                             "\ncapsule: " + file.string() + " (" +
                             report::bytes_text(extracted.file_content.size()) + ")");
  return 0;
}

}  // namespace gpuharness::commands
