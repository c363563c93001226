#include "tool/supervisor/injection.hpp"

#include "common/settings/pool_switches.hpp"
#include "tool/debugger/tools.hpp"
#include "tool/replay/early_preload.hpp"

namespace gpuharness::supervisor {

Injection::Injection(support::Command& command, const os::Path& preload_folder)
    : name_(os::Listener::random_name()) {
  const os::Path library = debugger::find_injection_library();
  command.environment[protocol::listener_variable] = name_;
  for (const char* variable : protocol::injection_variables) {
    if (!os::env(variable)) command.environment[variable] = library;
  }
  const settings::Settings settings = settings::parse(settings::gather());
  // Python copies its environment when it starts, long before CUDA loads the harness.
  for (const auto& [name, value] : settings::pool_switches(settings))
    command.environment[name] = value;
  if (!settings.needs_entry_points()) return;
  // The driver's entry points have to be replaced before the CUDA runtime copies them.
  replay::preload_early_start(command, preload_folder);
  command.environment[protocol::library_variable] = library;
}

os::Channel Injection::accept_caller() {
  os::Channel caller = listener_.accept();
  if (caller) has_caller_ = true;
  return caller;
}

}  // namespace gpuharness::supervisor
