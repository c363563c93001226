#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>

#include "common/os/file.hpp"
#include "common/os/text.hpp"

/// What a process can learn about itself and others from its environment and from /proc.
namespace gpuharness::os {

using Variables = std::map<std::string, std::string>;

/// Gives nothing for a variable that is unset or empty.
std::optional<std::string> env(const std::string& name);
Variables all_variables();

/// Finds a program as a shell would. A name without a slash is looked up on PATH.
std::optional<Path> find_program(const std::string& name);

Path own_executable();

/// The shared library or program that holds `address`.
Path object_holding(const void* address);

/// Gives no words if the process is gone or may not be inspected.
Strings command_line_of(pid_t pid);

/// Gives a field of /proc/PID/status, such as "Name", or an empty text if there is none.
std::string status_field(pid_t pid, const std::string& field);

/// The debugger or other process that is tracing `pid`, or 0.
pid_t tracer_of(pid_t pid);
pid_t parent_of(pid_t pid);

}  // namespace gpuharness::os
