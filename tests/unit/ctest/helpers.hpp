#pragma once

#include <cstdlib>

#include "common/os/environment.hpp"

/// What the tests in this folder share.
namespace gpuharness::test {

/// Replaces the whole environment while it lives, so that the user's own variables change nothing.
class ScopedEnvironment {
 public:
  explicit ScopedEnvironment(const os::Variables& variables = {}) { replace_with(variables); }
  ScopedEnvironment(const ScopedEnvironment&) = delete;
  ScopedEnvironment& operator=(const ScopedEnvironment&) = delete;
  ~ScopedEnvironment() { replace_with(original_); }

 private:
  static void replace_with(const os::Variables& variables) {
    clearenv();
    for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
  }

  os::Variables original_ = os::all_variables();
};

inline void write_with_folders(const os::Path& file, std::string_view content) {
  create_directories(file.parent_path());
  os::write_file(file, content);
}

}  // namespace gpuharness::test
