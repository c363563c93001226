#include "cli/commands.hpp"

namespace gpuharness::cli {

artifacts::Attempt CaseArgument::find(artifacts::Prefer prefer) const {
  const auto settings = config::gather();
  os::Path root = dir;
  if (root.empty() && settings.contains("GPUHARNESS_DIR")) root = config::parse(settings).dir;
  return artifacts::find_attempt(text, root, prefer);
}

}  // namespace gpuharness::cli
