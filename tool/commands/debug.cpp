#include <unistd.h>

#include "common/os/signals.hpp"
#include "tool/commands/commands.hpp"
#include "tool/replay/debug_session.hpp"
#include "tool/support/pattern.hpp"

namespace gpuharness::cli {

int debug(const CaseArgument& which, const debughooks::StopWish& wish, const std::string& script) {
  auto text = config::gather();
  if (!script.empty()) text["GPUHARNESS_DEBUG_SCRIPT"] = script;
  const auto settings = config::parse(text);
  if (wish.kernel) const os::Pattern check_before_replaying(*wish.kernel);

  const auto attempt = which.find_to_replay();
  os::hold_signals();
  return debughooks::debug_replay(attempt, wish, settings) ? 0 : 1;
}

}  // namespace gpuharness::cli
