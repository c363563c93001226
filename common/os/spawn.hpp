#pragma once

#include <string>

#include "common/os/clock.hpp"
#include "common/os/text.hpp"

namespace gpuharness::os {

/// Runs the program `argv[0]` with no input, and returns what it wrote to standard output. A
/// program that is still running after `limit` is killed, and one that cannot start gives nothing.
///
/// This is the only way in which code inside a test process may start a program. It uses
/// posix_spawn, because fork would run the user's pthread_atfork handlers, and would copy the page
/// tables of a process that may have mapped many gigabytes of pinned memory.
std::string output_of(const Strings& argv, Seconds limit);

/// The words as the null-terminated array that exec and posix_spawn take. It points into `words`.
std::vector<char*> argument_vector(const Strings& words);

}  // namespace gpuharness::os
