#pragma once

#include <CLI/CLI.hpp>

#include "tool/commands/commands.hpp"

namespace gpuharness::commands {

/// The command line of the tool. Only this folder includes CLI11, which is slow to compile.
class Parser {
 public:
  /// Runs the subcommand that the arguments name, and returns its exit code.
  int parse_and_run(int argc, char** argv);

 private:
  struct Subcommand {
    const char* name;
    std::string_view question;  ///< Its heading in --help, which does not list it without one.
    const char* description;
    void (Parser::*define)(CLI::App& command);
  };

  void add_subcommands(std::string_view first_word);
  int set_aside_passed_on_words(int argc, char** argv);
  void set_action(CLI::App& command, const std::function<int()>& action);

  // These are in options.cpp.
  void add_case_options(CLI::App& command);
  void add_replay_options(CLI::App& command);
  void add_kernel_option(CLI::App& command);
  /// The folders are extra words, because an option would split one that is named like "[a,b]".
  static void accept_folders(CLI::App& command);
  static os::Strings folders_of(const CLI::App& command);
  void resolve_paths();
  void add_output_options(CLI::App& command);
  void define_doctor(CLI::App& command);
  void define_run(CLI::App& command);
  void define_show(CLI::App& command);
  void define_debug(CLI::App& command);
  void define_triage(CLI::App& command);
  void define_profile(CLI::App& command);
  void define_extract(CLI::App& command);
  void define_replay(CLI::App& command);
  void define_coverage(CLI::App& command);
  void define_kernels(CLI::App& command);
  void define_report(CLI::App& command);
  void define_diff(CLI::App& command);
  void define_supervise(CLI::App& command);
  void define_gate(CLI::App& command);
  void define_before_ctest(CLI::App& command);
  void define_after_ctest(CLI::App& command);

  CLI::App app_{"Makes a failing or slow GPU test explain itself.", "gpuharness"};
  int exit_code_ = 0;

  // CLI11 stores the values of options here. Only one subcommand runs, so they can share members.
  os::Strings passed_on_;
  CaseArgument case_;
  Outputs outputs_;
  bool with_cases_ = false;
  bool all_rows_ = false;
  debugger::StopOptions stop_;
  std::string script_;
  TriageArguments triage_;
  DiffArguments diff_;
  CoverageArguments coverage_;
  pid_t ctest_pid_ = 0;
  std::string path_;
};

}  // namespace gpuharness::commands
