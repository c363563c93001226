#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "common/os/clock.hpp"
#include "common/os/file.hpp"
#include "common/os/text.hpp"

namespace gpuharness::os {

/// Runs the program `argv[0]` with no input, and returns what it wrote to standard output. A
/// program that is still running after `limit` is killed, and one that cannot start gives nothing.
///
/// This and Coprocess are the only ways in which a test process may start a program. They use
/// posix_spawn, because fork would run the user's pthread_atfork handlers, and would copy the page
/// tables of a process that may have mapped many gigabytes of pinned memory.
std::string output_of(const Strings& argv, Seconds limit);

/// A program that answers lines on its standard input with lines on its standard output, and ends
/// when that input does.
class Coprocess {
 public:
  explicit Coprocess(const Strings& argv);
  Coprocess(const Coprocess&) = delete;
  Coprocess& operator=(const Coprocess&) = delete;
  ~Coprocess();

  bool has_ended() const;

  /// Send only a few lines before reading their answer, or both sides may wait for ever.
  void send(std::string_view lines) const;

  /// Gives nothing once the program has ended. One that says nothing for `limit` is killed.
  std::optional<std::string> read_line(Seconds limit);

 private:
  Fd socket_;
  pid_t child_ = 0;
  std::string unread_;
};

/// The words as the null-terminated array that exec and posix_spawn take. It points into `words`.
std::vector<char*> argument_vector(const Strings& words);

}  // namespace gpuharness::os
