#include "tool/commands/commands.hpp"
#include "tool/supervisor/supervisor.hpp"

namespace gpuharness::commands {

int supervise(const os::Strings& words) {
  if (words.size() < 2) throw std::runtime_error("usage: gpuharness supervise EXECUTABLE ARGV...");
  return supervisor::supervise({.program = words[0], .argv = {words.begin() + 1, words.end()}})
      .end_as_program();
}

int supervise_worker(const os::Strings& words) {
  return supervisor::supervise({.program = words.at(0), .argv = words}).end_as_program();
}

}  // namespace gpuharness::commands
