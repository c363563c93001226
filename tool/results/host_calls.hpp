#pragma once

#include <map>
#include <string>

#include "common/os/stack.hpp"
#include "tool/results/result.hpp"

namespace gpuharness::results {

/// Gives "stats.cu:12".
std::string short_place(const os::Frame& frame);

/// The frames of device code that are in the user's files, the innermost first.
os::Stack users_frames(os::Stack frames);

/// Finds the user's call in host stacks of one case. It looks each stack up once.
class HostCalls {
 public:
  struct Call {
    os::Frame frame;  ///< Its line is 0 if none is known.
    /// Such as " at stats.cu:12", or else empty. A call in a wrapper, which many buffers share, is
    /// followed by the test's own line.
    std::string text;
  };

  explicit HostCalls(const Result& result) : test_file_(os::Path(result.file).filename()) {}

  /// `stack` is as os::stack_text() gives it.
  const Call& in(const std::string& stack);

 private:
  os::Path test_file_;
  os::SourceLines source_lines_;
  std::map<std::string, Call> calls_;
};

}  // namespace gpuharness::results
