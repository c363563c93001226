#pragma once

#include <string>
#include <vector>

#include "common/os/file.hpp"
#include "tool/ctest/command_line.hpp"

/// What the user's project has told CTest through files, and gpuharness has to respect.
namespace gpuharness::ctest {

struct ProjectFolders {
  os::Path tested;     ///< The build folder in which ctest starts reading tests.
  os::Path generated;  ///< The folder gpuharness-generated, at the top of the build tree.
};

/// Returns CTest's timeout, in seconds, for a test that has no TIMEOUT property. It comes from
/// --timeout, or else from include(CTest). The text is empty if neither gives one.
std::string default_timeout(const CommandLine& command_line, const ProjectFolders& folders);

/// Returns whether the project or the user uses CTest's resource allocation. CTest takes only one
/// resource file, so gpuharness must then not bring its own.
bool has_own_resources(const CommandLine& command_line, const ProjectFolders& folders);

/// Returns whether a test may set up or clean up a fixture, and so run without being selected.
bool may_have_fixtures(const ProjectFolders& folders);

}  // namespace gpuharness::ctest
