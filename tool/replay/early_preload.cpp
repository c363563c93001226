#include "tool/replay/early_preload.hpp"

#include "common/protocol/preloading.hpp"
#include "tool/debugger/tools.hpp"

namespace gpuharness::replay {

void preload_if_needed(support::Command& command, const os::Path& scratch) {
  os::Variables& environment = command.environment;
  const bool needs_adapter = environment.contains(protocol::cases_variable);
  if (needs_adapter) environment[protocol::cases_variable] = debugger::find_injection_library();
  if (needs_adapter || environment.contains(protocol::early_adapter_variable))
    preload_early_start(command, scratch);
}

void preload_early_start(support::Command& command, const os::Path& scratch) {
  const std::string link = link_to_preload(scratch);
  if (!link.empty()) protocol::add_preload(link, command.environment);
}

std::string link_to_preload(const os::Path& scratch) try {
  const os::Path link = scratch / protocol::preload_library;
  const os::Path folder = debugger::find_injection_library().parent_path();
  if (!is_symlink(link)) create_symlink(canonical(folder / protocol::preload_library), link);
  return link;
} catch (const std::runtime_error&) {
  return {};
}

}  // namespace gpuharness::replay
