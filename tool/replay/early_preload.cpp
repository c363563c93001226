#include "tool/replay/early_preload.hpp"

#include "common/protocol/variables.hpp"
#include "tool/debugger/tools.hpp"

namespace gpuharness::replay {
namespace {

std::string with_colon(const std::string& first, const std::string& second) {
  return first + (first.empty() || second.empty() ? "" : ":") + second;
}

}  // namespace

void let_asan_accept_preloading(support::Command& command) {
  std::string& options = command.environment["ASAN_OPTIONS"];
  options = with_colon(options, protocol::asan_option_for_preload);
}

void preload_if_started_early(support::Command& command, const os::Path& scratch) {
  if (command.environment.contains(protocol::early_adapter_variable))
    preload_early_start(command, scratch);
}

void preload_early_start(support::Command& command, const os::Path& scratch) {
  // The library is reached through a link, because LD_PRELOAD cannot hold a path with a space.
  const os::Path link = scratch / protocol::preload_library;
  try {
    const os::Path folder = debugger::find_injection_library().parent_path();
    if (!is_symlink(link)) create_symlink(canonical(folder / protocol::preload_library), link);
  } catch (const std::runtime_error&) {
    return;
  }
  // The library comes first, so that no other can answer a call before it has seen that call.
  std::string& preloaded = command.environment["LD_PRELOAD"];
  preloaded = with_colon(link, preloaded);
  let_asan_accept_preloading(command);
}

}  // namespace gpuharness::replay
