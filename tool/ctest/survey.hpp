#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tool/ctest/command_line.hpp"
#include "tool/ctest/programs.hpp"
#include "tool/ctest/project.hpp"

/// Learns all tests of a run before ctest registers the first. A second ctest reads the project's
/// test files, and cmake/detail/ctest/survey.cmake writes a record of each call.
///
/// A record ends with the ASCII record separator, and has the unit separator between its fields.
/// Those are the command, the number of its arguments, and the arguments, which may be padded to
/// eight. The commands are add_test, set_tests_properties, discover_tests, and `note` with these
/// arguments:
///
///   batch_size N        The tests that follow may be in batches of N, or in none if N is 0.
///   included, excluded  The pattern of -R, or that of -E, matches the newest test.
///   ignored TEST        The test is in CTEST_CUSTOM_TESTS_IGNORE.
namespace gpuharness::ctest {

struct Property {
  std::string name;
  std::string value;

  // NOLINTNEXTLINE(modernize-use-nullptr): a false alarm on defaulted comparisons.
  auto operator<=>(const Property&) const = default;
};

/// A test as plain CTest would have it, once it has read every file.
struct SurveyedTest {
  std::string name;
  os::Strings command;
  std::string program;               ///< The real path of the command's first word.
  std::vector<Property> properties;  ///< They are in the order in which the project set them.
  std::size_t batch_size = 0;        ///< It is 0 if the project asks for no batch.
  std::size_t discovery = 0;         ///< It numbers the calls of gpuharness_discover_tests.
  bool matches_include = false;
  bool matches_exclude = false;
  bool is_depended_on = false;  ///< Whether the DEPENDS of any test names this one.
  bool shares_name = false;     ///< Whether another test has the same name.
};

/// The tests in CTest's order, without those that it ignores.
using Survey = std::vector<SurveyedTest>;

/// Throws std::runtime_error if the records are damaged, as by a separator in an argument.
Survey parse_survey(std::string_view records);

/// Runs the survey with the ctest whose pid is given. Gives nothing if that fails.
std::optional<Survey> run_survey(pid_t ctest, const ProjectFolders& folders,
                                 const CommandLine& command_line,
                                 const std::vector<Program>& programs);

}  // namespace gpuharness::ctest
