#include "cli/commands.hpp"
#include "harness/artifacts/recovery.hpp"

namespace gpuharness::cli {

artifacts::Attempt CaseArgument::find(artifacts::Prefer prefer) const {
  const auto open_root = [this] {
    const auto settings = config::gather();
    os::Path root = dir;
    if (root.empty() && settings.contains("GPUHARNESS_DIR")) root = config::parse(settings).dir;
    if (root.empty()) root = artifacts::discover_root();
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
