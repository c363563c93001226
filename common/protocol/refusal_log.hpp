#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <string>

#include "common/os/environment.hpp"

/// Under `ctest -j` the processes of a test tell its gate whether they were refused GPU memory, and
/// in which case. They append records to a file as things happen, so a crash loses nothing.
namespace gpuharness::protocol {

/// The gate sets this to the path of the file.
constexpr const char* refusal_log_variable = "GPUHARNESS_INTERNAL_REFUSALS";

/// A record is its kind, the pid of its writer, a space, a text and a null byte.
enum class LogRecord : char {
  case_began = 'b',   ///< The text is the case's name.
  case_passed = 'p',  ///< A skipped case counts as passed.
  case_failed = 'f',
  refused = 'r',
  result_saved = 's',  ///< The text is a result's name, a newline and its folder.
};

/// The file is opened each time, because the test may close descriptors that it does not know.
inline void append_to_refusal_log(const std::string& log, LogRecord kind,
                                  const std::string& text = {}) {
  if (log.empty()) return;
  const os::Fd file(open(log.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (!file) return;
  os::write_all(file.get(), static_cast<char>(kind) + std::to_string(getpid()) + " " + text + '\0');
}

/// Tells the gate, if there is one, which result it must withdraw if the test runs again.
inline void tell_gate_of_result(const std::string& name, const os::Path& folder) {
  static const std::string log = os::env(refusal_log_variable).value_or("");
  if (log.empty()) return;
  append_to_refusal_log(log, LogRecord::result_saved, name + "\n" + absolute(folder).string());
}

}  // namespace gpuharness::protocol
