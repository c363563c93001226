#include "tool/commands/commands.hpp"
#include "tool/results/recovery.hpp"

namespace gpuharness::cli {

os::Path default_folder() {
  const auto settings = config::gather();
  return settings.contains("GPUHARNESS_DIR") ? config::parse(settings).dir
                                             : artifacts::discover_root();
}

artifacts::Attempt CaseArgument::find(artifacts::Prefer prefer) const {
  const auto open_root = [this] {
    os::Path root = dir.empty() ? default_folder() : os::Path(dir);
    artifacts::recover(root);
    return root;
  };
  return artifacts::find_attempt(text, open_root, prefer);
}

artifacts::Attempt CaseArgument::find_to_replay() const {
  auto attempt = find(artifacts::Prefer::newest_failure);
  if (attempt.result.is_setup) {
    throw std::runtime_error(attempt.result.ref.name +
                             " is not a case; only cases can be replayed");
  }
  return attempt;
}

}  // namespace gpuharness::cli
