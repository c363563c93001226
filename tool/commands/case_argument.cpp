#include "tool/commands/commands.hpp"
#include "tool/results/recovery.hpp"

namespace gpuharness::commands {

os::Path default_folder() {
  const auto settings = settings::gather();
  return settings.contains("GPUHARNESS_DIR") ? settings::parse(settings).dir
                                             : results::discover_root();
}

results::Attempt CaseArgument::find(results::Prefer prefer) const {
  const auto open_root = [this] {
    os::Path root = dir.empty() ? default_folder() : os::Path(dir);
    results::recover(root);
    return root;
  };
  return results::find_attempt(text, open_root, prefer);
}

results::Attempt CaseArgument::find_to_replay() const {
  auto attempt = find(results::Prefer::newest_failure);
  if (attempt.result.is_setup) {
    throw std::runtime_error(attempt.result.ref.name +
                             " is not a case; only cases can be replayed");
  }
  return attempt;
}

}  // namespace gpuharness::commands
