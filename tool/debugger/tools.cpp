#include "tool/debugger/tools.hpp"

#include <dlfcn.h>
#include <link.h>

#include <stdexcept>

#include "common/protocol/variables.hpp"

namespace gpuharness::debugger {

std::optional<os::Path> find_cuda_tool(const std::string& name) {
  const std::string home = os::env("CUDA_HOME").value_or("/usr/local/cuda");
  for (const auto& candidate : {name, GPUHARNESS_CUDA_BIN_DIR "/" + name, home + "/bin/" + name}) {
    if (auto found = os::find_program(candidate)) return found;
  }
  return std::nullopt;
}

os::Path find_cuda_gdb(const settings::Settings& settings) {
  const std::string& chosen = settings.cuda_gdb;
  const auto found = chosen.empty() ? find_cuda_tool("cuda-gdb") : os::find_program(chosen);
  if (found) return *found;
  const std::string where = chosen.empty() ? "" : " at " + chosen;
  throw std::runtime_error("cuda-gdb was not found" + where +
                           "; install the toolkit's cuda-gdb, or set GPUHARNESS_CUDA_GDB to it");
}

support::Command gdb_command(const os::Path& gdb, const os::Strings& arguments,
                             support::Command command) {
  command.program = gdb;
  command.argv = {gdb, "-q"};
  command.argv.insert(command.argv.end(), arguments.begin(), arguments.end());
  // gdb starts the program through $SHELL, and quotes its arguments for a POSIX shell.
  command.environment["SHELL"] = "/bin/sh";
  return command;
}

os::Strings gdb_target_arguments(const support::Command& command) {
  os::Strings arguments{"--args", command.program};
  arguments.insert(arguments.end(), command.argv.begin() + 1, command.argv.end());
  return arguments;
}

os::Path find_debugger_library() {
  void* library = dlopen("libcudadebugger.so.1", RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) {
    throw std::runtime_error(std::string("the driver's debugger library is missing (") + dlerror() +
                             "); install the driver's libcudadebugger, or mount it into the "
                             "container");
  }
  link_map* object = nullptr;
  dlinfo(library, RTLD_DI_LINKMAP, &object);
  return object->l_name;
}

os::Path find_injection_library() {
  os::Path library = (os::own_executable().parent_path() / GPUHARNESS_LIBRARIES_FROM_TOOL /
                      protocol::injection_library)
                         .lexically_normal();
  if (!exists(library)) throw std::runtime_error("this installation lacks " + library.string());
  return library;
}

}  // namespace gpuharness::debugger
