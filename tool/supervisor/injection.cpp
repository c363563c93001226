#include "tool/supervisor/injection.hpp"

#include <fmt/format.h>

#include <random>

#include "tool/debugger/tools.hpp"

namespace gpuharness::supervisor {

Injection::Injection(support::Command& command)
    : name_(
          fmt::format("gpuharness-{:08x}{:08x}", std::random_device{}(), std::random_device{}())) {
  const os::Path library = debugger::find_injection_library();
  command.environment[protocol::listener_variable] = name_;
  for (const char* variable : protocol::injection_variables) {
    if (!os::env(variable)) command.environment[variable] = library;
  }
}

os::Channel Injection::answer() {
  os::Channel caller = line_.accept();
  if (!caller || !std::exchange(answered_, true)) return caller;
  const auto hello = caller.readable(os::Seconds(1)) ? caller.receive() : std::nullopt;
  if (hello && turned_away_.size() < 10) {
    turned_away_.push_back(
        os::Path(protocol::decode<protocol::Hello>(*hello).invocation.program).filename());
  }
  protocol::send(
      caller,
      protocol::Welcome{.problem = "`gpuharness run` traces only the first process that starts "
                                   "CUDA; put it directly before each program"});
  return {};
}

}  // namespace gpuharness::supervisor
