#pragma once

#include <cstdint>
#include <string>

#include "common/settings/settings.hpp"

namespace gpuharness::config {

enum class Framework {
  gtest,
  benchmark,
  program,  ///< None: a program that is not attached, and is one case.
};

/// How a test process was started. It is stored in artifacts.
struct Invocation {
  Framework framework = Framework::gtest;
  std::string program;
  os::Strings arguments;
  std::string directory;
  os::Variables environment;  ///< Only what a replay is known to need: others may hold secrets.

  void fields(auto& visit) { visit(framework, program, arguments, directory, environment); }
};

/// One attempt at a case within its process.
struct CaseRef {
  std::string name;
  std::uint32_t iteration = 0;
  std::uint32_t seed = 0;
  std::uint32_t first_seed = 0;
  std::uint64_t earlier_cases = 0;
  std::string first_case;  ///< Of the process, which may have resumed another's work.

  void fields(auto& visit) { visit(name, iteration, seed, first_seed, earlier_cases, first_case); }
};

Invocation this_invocation(Framework framework, const Settings& settings);

/// Runs exactly this case, once, and writes none of the framework's report files.
Invocation alone(Invocation original, const CaseRef& target);

/// Runs the original cases in the original order, through the target's iteration.
Invocation in_original_order(Invocation original, const CaseRef& target);

/// Arguments with which Google Benchmark runs exactly these benchmarks.
os::Strings with_benchmarks(os::Strings arguments, const os::Strings& names);

/// Arguments with which it runs each benchmark briefly, in order, and writes no report.
/// With `repeated` it still does as many repetitions as the user asked for.
os::Strings for_capture_pass(os::Strings arguments, bool repeated = false);

/// How often it repeats each benchmark, given these arguments and this environment.
std::uint64_t benchmark_repetitions(const os::Strings& arguments);

/// Arguments with which it prints the names of the benchmarks that it would run, and nothing else.
os::Strings for_listing(os::Strings arguments);

/// Arguments that make the first iteration use `seed`.
os::Strings with_seed(os::Strings arguments, std::uint32_t seed);

/// The invocation as one line for a POSIX shell.
std::string shell_command(const Invocation& invocation);

/// Whether the arguments ask for something other than a run: a listing, help, or the child of a
/// death test.
bool is_side_run(const os::Strings& arguments);

}  // namespace gpuharness::config
