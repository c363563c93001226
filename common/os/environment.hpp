#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>

#include "common/os/file.hpp"
#include "common/os/text.hpp"

namespace gpuharness::os {

using Variables = std::map<std::string, std::string>;

/// An empty variable counts as unset.
std::optional<std::string> env(const std::string& name);
Variables all_variables();

/// Looks a bare name up on PATH; a name with a slash is only checked.
std::optional<Path> find_program(const std::string& name);

Path own_executable();

/// The shared library or program that holds `address`.
Path object_holding(const void* address);

/// Empty if the process is gone or hidden.
Strings command_line_of(pid_t pid);

/// A field of /proc/PID/status, such as "TracerPid" or "Name"; empty if there is none.
std::string status_field(pid_t pid, const std::string& field);
pid_t tracer_of(pid_t pid);
pid_t parent_of(pid_t pid);

}  // namespace gpuharness::os
