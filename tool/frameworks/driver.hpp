#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/protocol/invocation.hpp"

/// A driver is a test framework's half in the tool, as an adapter is its half in the test process.
/// It knows the framework's flags, variables and console format, so that no other part of the tool
/// has to. Drivers hold no state.
namespace gpuharness::frameworks {

/// The command lines of a framework whose programs run twice: a capture pass under CUPTI, and a
/// timing pass without it. Each function changes the arguments that the user gave.
class TwoPassCommands {
 public:
  virtual ~TwoPassCommands() = default;

  /// Makes the program print the names of the cases that it would run, and nothing else.
  virtual os::Strings for_listing(os::Strings arguments) const = 0;

  /// Makes the program run each case briefly and in order, and write no report file. With
  /// `keep_repetitions` it still repeats each case as often as the user asked.
  virtual os::Strings for_capture_pass(os::Strings arguments, bool keep_repetitions) const = 0;

  /// Makes the program run exactly the cases in `names`.
  virtual os::Strings with_cases(os::Strings arguments, const os::Strings& names) const = 0;

  /// Drops the user's selection of cases.
  virtual os::Strings with_all_cases(os::Strings arguments) const { return arguments; }

  /// Like with_cases(), but gives nothing if the command line would be too long. It can be much
  /// shorter if `all` lists every case of the program, and `all` is empty otherwise.
  virtual std::optional<os::Strings> with_cases_among(os::Strings arguments,
                                                      const os::Strings& names,
                                                      const os::Strings& /*all*/) const {
    return with_cases(std::move(arguments), names);
  }

  /// Whether the arguments ask for a report whose columns are those of its first row.
  virtual bool first_row_fixes_columns(const os::Strings& arguments) const = 0;
};

/// The defaults describe a framework that has an adapter, runs in one pass and has no seed.
class Driver {
 public:
  virtual ~Driver() = default;

  /// The name by which the adapter introduces the framework, as in Invocation::framework.
  virtual std::string_view name() const = 0;

  /// Whether there is no adapter, so that the whole program is one case. Its exit status is then
  /// the case's verdict, and the harness has to be loaded into it from outside.
  virtual bool program_is_the_case() const { return false; }

  /// Whether in_original_order() can run a case twice in one process, which the leak check needs.
  virtual bool can_check_leaks() const { return false; }

  /// Null unless the framework's programs run in two passes.
  virtual const TwoPassCommands* two_pass_commands() const { return nullptr; }

  /// Runs exactly the case `target`, once, and writes none of the framework's report files. By
  /// default the adapter is given the case's name, and leaves all others out.
  virtual protocol::Invocation alone(protocol::Invocation original,
                                     const protocol::CaseRef& target) const {
    original.environment["GPUHARNESS_CASE"] = target.name;
    return original;
  }

  /// Runs the original cases in the original order, through the iteration of `target`.
  virtual protocol::Invocation in_original_order(protocol::Invocation original,
                                                 const protocol::CaseRef& /*target*/) const {
    return original;
  }

  /// Changes the arguments of every replay, whichever cases it runs.
  virtual os::Strings for_replay(os::Strings arguments) const { return arguments; }

  /// The arguments of a process that resumes a run, in an iteration whose seed was `seed`. The
  /// adapter learns through the protocol which cases have run already.
  virtual os::Strings for_resume(os::Strings arguments, std::uint32_t /*seed*/) const {
    return arguments;
  }

  /// Whether these arguments, or this process's environment, may ask for a report file.
  virtual bool may_write_report(const os::Strings& /*arguments*/) const { return true; }

  /// Drops the arguments that only set the framework's random seed, or its shard.
  virtual os::Strings without_seed(os::Strings arguments) const { return arguments; }

  /// The cases of a batch, as its arguments list them.
  virtual os::Strings cases_of_batch(const os::Strings& /*arguments*/) const { return {}; }

  /// Replaces a batch's list of cases with one name, or drops the list if the name is empty.
  virtual os::Strings without_batch(os::Strings arguments, const std::string& /*case_name*/) const {
    return arguments;
  }

  /// The environment variable that selects cases, or null if there is none.
  virtual const char* filter_variable() const { return nullptr; }

  /// Whether a replay that inherited this variable might run other cases, or overwrite the reports
  /// of the run that it replays.
  virtual bool is_steered_by(const std::string& /*variable*/) const { return false; }

  /// Whether the framework exits with this code if a case has failed.
  virtual bool is_failure_code(int code) const { return code == 1; }

  /// Whether the framework exits with this code if every case has skipped itself.
  virtual bool is_skip_code(int /*code*/) const { return false; }

  /// Whether a case that the harness fails always changes the framework's exit code.
  virtual bool exit_code_shows_verdicts() const { return true; }

  /// Whether the framework's standard output may be a report for another program to read.
  virtual bool may_print_report() const { return false; }

  /// Whether the framework leaves its console line unfinished while a case runs.
  virtual bool leaves_line_open() const { return false; }

  /// The console line with which the framework would have closed a case, had its process lived.
  virtual std::string closing_line(const std::string& /*case_name*/, bool /*failed*/,
                                   std::uint64_t /*milliseconds*/) const {
    return {};
  }
};

const Driver& gtest_driver();
const Driver& benchmark_driver();
const Driver& catch2_driver();
const Driver& pytest_driver();
const Driver& custom_driver();
const Driver& program_driver();

const std::vector<const Driver*>& all_drivers();

/// A result from a newer release may name a framework that is unknown here. It gets GoogleTest's
/// driver, so that the result can still be opened.
const Driver& driver_for(const protocol::Invocation& invocation);

}  // namespace gpuharness::frameworks
