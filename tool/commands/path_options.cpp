#include "tool/commands/path_options.hpp"

#include "common/os/environment.hpp"
#include "common/os/home.hpp"

namespace gpuharness::commands {

std::string existing_folder(const std::string& text) {
  std::string path = os::expand_home(text);
  std::error_code error;
  if (path.empty() || std::filesystem::is_directory(path, error)) return path;
  throw std::runtime_error("--dir " + os::shell_quote(path) + " is not a folder");
}

std::string existing_script(const std::string& text) {
  std::string path = os::expand_home(text);
  std::error_code error;
  if (path.empty() || std::filesystem::is_regular_file(path, error)) return path;
  throw std::runtime_error("--script " + os::shell_quote(path) + " is not a file");
}

std::string existing_program(const std::string& text) {
  const std::string path = os::expand_home(text);
  const auto found = path.empty() ? std::nullopt : os::find_program(path);
  if (found) return absolute(*found);
  throw std::runtime_error("--against " + os::shell_quote(path) + " cannot be run");
}

}  // namespace gpuharness::commands
