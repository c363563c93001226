#include "common/os/environment.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>

namespace gpuharness::os {
namespace {

std::string read_proc(pid_t pid, const char* entry) {
  try {
    return read_file("/proc/" + std::to_string(pid) + "/" + entry);
  } catch (const std::exception&) {
    return {};
  }
}

pid_t pid_field(pid_t pid, const std::string& field) {
  return static_cast<pid_t>(to_unsigned(status_field(pid, field)).value_or(0));
}

bool runnable(const Path& path) {
  std::error_code error;
  return std::filesystem::is_regular_file(path, error) && access(path.c_str(), X_OK) == 0;
}

}  // namespace

std::optional<std::string> env(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

Variables all_variables() {
  Variables variables;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const auto equals = text.find('=');
    if (equals == std::string_view::npos) continue;
    variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

std::optional<Path> find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) {
    return runnable(name) ? std::optional(std::filesystem::absolute(name)) : std::nullopt;
  }
  for (const auto& folder : split(env("PATH").value_or("/usr/bin:/bin"), ":")) {
    const Path candidate = Path(folder) / name;
    if (runnable(candidate)) return std::filesystem::absolute(candidate);
  }
  return std::nullopt;
}

Path own_executable() {
  // Exit handlers ask for it too, so it is never destroyed.
  static const Path* const path = new Path(std::filesystem::read_symlink("/proc/self/exe"));
  return *path;
}

Path object_holding(const void* address) {
  Dl_info info{};
  if (dladdr(address, &info) == 0 || info.dli_fname == nullptr) return {};
  std::error_code error;
  const Path resolved = std::filesystem::canonical(info.dli_fname, error);
  return error ? Path(info.dli_fname) : resolved;
}

Strings command_line_of(pid_t pid) {
  const std::string raw = read_proc(pid, "cmdline");
  Strings words;
  // split() would not do, because it drops empty pieces and an argument may be empty.
  for (std::size_t at = 0; at < raw.size(); at += words.back().size() + 1) {
    words.emplace_back(raw.c_str() + at);
  }
  return words;
}

std::string status_field(pid_t pid, const std::string& field) {
  for (const auto& line : split(read_proc(pid, "status"), "\n")) {
    if (line.starts_with(field + ":")) return trim(line.substr(field.size() + 1));
  }
  return {};
}

pid_t tracer_of(pid_t pid) { return pid_field(pid, "TracerPid"); }
pid_t parent_of(pid_t pid) { return pid_field(pid, "PPid"); }

}  // namespace gpuharness::os
