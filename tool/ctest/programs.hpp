#pragma once

#include <string>
#include <vector>

#include "common/settings/settings.hpp"

/// The attached programs of a build tree. cmake/detail/register_with_ctest.cmake writes a file for
/// each, with these lines: the program's path; 1 if it has batches, or else 0; and then
/// VARIABLE=VALUE for each of its defaults, with the value in hexadecimal.
namespace gpuharness::ctest {

struct Program {
  std::string path;          ///< It is a real path, as real_path_of() gives.
  bool has_batches = false;  ///< The project gave BATCH for it. The user may still turn that off.
  settings::Settings settings;  ///< The program's defaults, overridden by ctest's environment.
  /// `settings` lacks a script whose path is relative to a test's own working folder.
  bool has_debug_script = false;

  bool is_supervised() const { return settings.supervised(); }
};

/// Returns an absolute path with its links resolved, and any other text as it is.
std::string real_path_of(const std::string& path);

/// Reads the text of a program's file, and throws std::exception if it is damaged. A bad value
/// of a setting is ignored, because the test process reports it, and because a relative path may
/// lead to a file only from the test's own working folder.
Program parse_program(std::string_view text);

/// Reads all programs of the folder gpuharness-generated, in the order of their targets' names.
std::vector<Program> read_programs(const os::Path& generated_folder);

}  // namespace gpuharness::ctest
