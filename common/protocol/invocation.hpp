#pragma once

#include <cstdint>
#include <string>

#include "common/settings/settings.hpp"

namespace gpuharness::protocol {

/// The names by which adapters introduce their frameworks. They are stored in result.json.
namespace framework {
constexpr const char* gtest = "gtest";
constexpr const char* benchmark = "benchmark";
constexpr const char* catch2 = "catch2";
constexpr const char* pytest = "pytest";
/// A runner of the user's own, whose command line gpuharness does not know.
constexpr const char* custom = "custom";
/// A program without an adapter, which `gpuharness run` treats as a single case.
constexpr const char* program = "program";
}  // namespace framework

/// How a test process was started. It is stored in artifacts, so that a replay can start it again.
struct Invocation {
  std::string framework = framework::gtest;
  std::string program;
  os::Strings arguments;
  std::string directory;
  /// Only the variables that a replay is known to need, because the others may hold secrets.
  os::Variables environment;

  void fields(auto& visit) { visit(framework, program, arguments, directory, environment); }
};

/// Where one execution of a case stood in its process: enough for a replay to find it again.
struct CaseRef {
  std::string name;
  std::uint32_t iteration = 0;      ///< The round of --gtest_repeat, counted from 0.
  std::uint32_t seed = 0;           ///< The framework's random seed in that round.
  std::uint32_t first_seed = 0;     ///< The framework's random seed in round 0.
  std::uint64_t earlier_cases = 0;  ///< How many cases the process ran before this one.
  /// The first case that the process ran. After a resume that is not the program's first.
  std::string first_case;

  void fields(auto& visit) { visit(name, iteration, seed, first_seed, earlier_cases, first_case); }
};

/// Describes how the calling process was started. A worker cannot be started by itself, so it gives
/// the command of the process that it works for.
Invocation this_invocation(const std::string& framework, const settings::Settings& settings);

/// Whether a recorded variable is known to change only how a test runs, and not which code it loads
/// or which files it writes.
bool is_harmless_variable(std::string_view name);

/// Gives "gtest_x" for "--gtest_x=1", "-gtest_x" and "--gtest-x", which GoogleTest takes alike.
/// Gives an empty name for an argument that is not a flag.
std::string flag_name(std::string_view argument);

/// Whether the arguments ask for something other than a run of the tests: a listing, the help
/// text, or the child process of a death test.
bool is_side_run(const os::Strings& arguments, std::string_view framework = {});

}  // namespace gpuharness::protocol
