#include "tool/ctest/project.hpp"

#include <fstream>
#include <optional>
#include <set>

namespace gpuharness::ctest {
namespace {

/// Returns whether `predicate` holds for any line. A file that cannot be read has no lines.
template <class Predicate>
bool any_line(const os::Path& file, Predicate predicate) {
  std::error_code error;
  if (!is_regular_file(file, error)) return false;
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    if (predicate(line)) return true;
  }
  return false;
}

bool has_text(std::string_view line, std::string_view text) {
  return line.find(text) != std::string_view::npos;
}

/// Returns the quoted path if the line is a call of `command`, as CMake generates such calls.
std::optional<os::Path> path_given_to(const std::string& command, std::string_view line) {
  const std::string start = command + "(\"";
  line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
  if (!line.starts_with(start)) return std::nullopt;
  line.remove_prefix(start.size());
  const std::string_view path = line.substr(0, line.find('"'));
  if (has_text(path, "${") || has_text(path, "$ENV{") || has_text(path, "\\")) return std::nullopt;
  return path;
}

/// Searches the files that ctest will read. The answer is needed before the first test is
/// registered, so it cannot wait for ctest to read them.
class TestFileSearch {
 public:
  /// `accepts` is given every line, except for the includes that the search follows.
  TestFileSearch(const ProjectFolders& folders, bool (*accepts)(std::string_view))
      : folders_(folders), own_scripts_(folders.generated.string() + "/"), accepts_(accepts) {}

  bool finds_any() { return finds_any_from(folders_.tested / "CTestTestfile.cmake"); }

 private:
  bool finds_any_from(const os::Path& file) {
    // Neither gpuharness's scripts nor CMake's own discovery give a test such properties.
    if (file.native().starts_with(own_scripts_) || file.filename() == "GoogleTestAddTests.cmake")
      return false;
    if (!visited_.insert(file.lexically_normal()).second) return false;
    const os::Path folder = file.parent_path();
    return any_line(file, [&](const std::string& line) {
      if (const auto script = path_given_to("include", line)) {
        return finds_any_from(folder / *script);
      }
      if (const auto subfolder = path_given_to("subdirs", line)) {
        return finds_any_from(folder / *subfolder / "CTestTestfile.cmake");
      }
      return accepts_(line);
    });
  }

  const ProjectFolders& folders_;
  std::string own_scripts_;
  bool (*accepts_)(std::string_view);
  std::set<os::Path> visited_;
};

bool mentions_resources(std::string_view line) {
  return has_text(line, "RESOURCE_GROUPS") || has_text(line, "RESOURCE_SPEC_FILE");
}

/// A line that reads code from a place that the search cannot work out may bring anything.
bool may_bring_fixtures(std::string_view line) {
  const std::string command = os::lower(os::trim(line.substr(0, line.find('('))));
  return command == "include" || command == "subdirs" || command == "add_subdirectory" ||
         command == "cmake_language" || has_text(line, "FIXTURES_");
}

/// Presets inherit from each other, so a resource file in any of them counts.
bool presets_name_resource_file(const ProjectFolders& folders) {
  const os::Path source = os::read_file(folders.generated / "source_folder.txt");
  const auto names_file = [](const std::string& line) {
    return has_text(line, "\"resourceSpecFile\"");
  };
  return any_line(source / "CMakePresets.json", names_file) ||
         any_line(source / "CMakeUserPresets.json", names_file);
}

}  // namespace

std::string default_timeout(const CommandLine& command_line, const ProjectFolders& folders) {
  // CTest takes a --timeout of 0 for none, and goes on to the project's.
  if (os::to_double(command_line.timeout).value_or(0) > 0) return command_line.timeout;
  constexpr std::string_view key = "TimeOut:";
  std::string seconds;
  any_line(folders.tested / "DartConfiguration.tcl", [&](const std::string& line) {
    if (!line.starts_with(key)) return false;
    const std::string value = os::trim(line.substr(key.size()));
    seconds = value.substr(0, value.find_first_not_of("0123456789."));
    return !seconds.empty();
  });
  return seconds;
}

bool has_own_resources(const CommandLine& command_line, const ProjectFolders& folders) {
  if (!command_line.resource_spec_file.empty()) return true;
  if (!command_line.preset.empty() && presets_name_resource_file(folders)) return true;
  return TestFileSearch(folders, mentions_resources).finds_any();
}

bool may_have_fixtures(const ProjectFolders& folders) {
  return TestFileSearch(folders, may_bring_fixtures).finds_any();
}

}  // namespace gpuharness::ctest
