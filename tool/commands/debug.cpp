#include <unistd.h>

#include "tool/commands/commands.hpp"
#include "tool/replay/debug_session.hpp"
#include "tool/support/pattern.hpp"
#include "tool/support/signals.hpp"

namespace gpuharness::commands {

int debug(const CaseArgument& which, const debugger::StopWish& wish, const std::string& script) {
  auto text = settings::gather();
  if (!script.empty()) text["GPUHARNESS_DEBUG_SCRIPT"] = script;
  const auto settings = settings::parse(text);
  if (wish.kernel) const support::Pattern check_before_replaying(*wish.kernel);

  const auto attempt = which.find_to_replay();
  support::hold_signals();
  return replay::debug_replay(attempt, wish, settings) ? 0 : 1;
}

}  // namespace gpuharness::commands
