// `gpuharness replay` makes a capsule's launch, and compares its output with the recorded one.

#include <unistd.h>

#include "tool/commands/commands.hpp"
#include "tool/replay/capsules/capsule_runner.hpp"
#include "tool/replay/capsules/capsule_text.hpp"
#include "tool/results/capsule_file.hpp"
#include "tool/support/signals.hpp"

namespace gpuharness::commands {

int replay_capsule(const std::string& file) {
  const settings::Settings settings = settings::parse(settings::gather());
  support::hold_signals();
  const results::OpenedCapsule opened(
      is_directory(os::Path(file)) ? os::Path(file) / results::saved_capsule_name : os::Path(file));
  const capsule::Capsule& capsule = opened.capsule();
  os::say(STDOUT_FILENO, replay::capsule_title(capsule) + "\n" + replay::capsule_contents(capsule));
  const auto [report, output] =
      replay::CapsuleRunner(opened.encoded_file()).check(settings, settings.replay_limit);
  if (!output.empty()) os::write_all(STDOUT_FILENO, replay::printable_lines(output) + "\n");
  os::say(STDOUT_FILENO, replay::replay_text(capsule, report));
  return report.outcomes.at(0) == capsule.outcome ? 0 : 1;
}

}  // namespace gpuharness::commands
