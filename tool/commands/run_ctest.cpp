// `gpuharness ctest` runs ctest on a build tree that knows nothing of gpuharness. Every process of
// the run has the preloaded library, which acts only in GoogleTest, Catch2 and pytest programs.
// Those then start their own supervisors, as attached programs do.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "common/protocol/variables.hpp"
#include "tool/commands/after_ctest.hpp"
#include "tool/commands/commands.hpp"
#include "tool/commands/ctest_reports.hpp"
#include "tool/ctest/cmake_code.hpp"
#include "tool/ctest/project.hpp"
#include "tool/ctest/test_list.hpp"
#include "tool/replay/early_preload.hpp"
#include "tool/support/signals.hpp"

namespace gpuharness::commands {
namespace {

constexpr const char* help_before_ctests_own =
    "gpuharness ctest runs ctest on an unchanged build tree, and gives each GoogleTest, Catch2 or\n"
    "pytest case a result and a trace. These go into gpuharness-results in the build tree, or\n"
    "into GPUHARNESS_DIR. It takes all of ctest's arguments, whose own help follows.\n\n";

/// Gives the last value of any of these options of ctest.
std::optional<std::string> ctest_option(const os::Strings& words, const os::Strings& names) {
  std::optional<std::string> value;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::size_t equals = words[i].find('=');
    if (std::ranges::count(names, words[i].substr(0, equals)) == 0) continue;
    if (equals != std::string::npos) value = words[i].substr(equals + 1);
    if (equals == std::string::npos && i + 1 < words.size()) value = words[++i];
  }
  return value;
}

/// Gives an empty text if the listing fails.
std::string ctest_listing(const os::Path& ctest, os::Strings options, const os::Path& scratch) {
  options.insert(options.begin(), ctest);
  const os::Fd nowhere = os::open_file("/dev/null", O_WRONLY);
  const os::Path output = scratch / "listing";
  const auto exit = support::run_logged(
      {.program = ctest, .argv = options, .errors = nowhere.get()}, output, std::chrono::hours(1));
  return exit && exit->ok() ? os::read_file(output, 1 << 30) : "";
}

/// Only ctest knows the build folder of a preset.
os::Path folder_of_preset(const os::Path& ctest, const std::string& preset,
                          const os::Path& scratch) {
  constexpr std::string_view heading = "Test project ";
  for (const auto& line :
       os::split(ctest_listing(ctest, {"--preset", preset, "-N"}, scratch), "\n")) {
    if (line.starts_with(heading)) return line.substr(heading.size());
  }
  return ".";
}

struct TestedTree {
  os::Path folder;
  std::string listing;
};

/// The tests are listed from another folder, where ctest neither runs the project's own commands
/// for the start and end of a run, nor replaces its logs.
TestedTree list_tested_tree(const support::Command& ctest, const ctest::CommandLine& line,
                            const os::Path& scratch) {
  const auto given = ctest_option(ctest.argv, {"--test-dir"});
  const os::Path named = given || line.preset.empty()
                             ? os::Path(given.value_or("."))
                             : folder_of_preset(ctest.program, line.preset, scratch);
  const os::Path folder = weakly_canonical(absolute(named));
  os::write_file(scratch / "CTestTestfile.cmake", ctest::code_of(ctest::Call{"subdirs", {folder}}));
  os::Strings options{"--show-only=json-v1", "--test-dir", scratch};
  if (const auto config = ctest_option(ctest.argv, {"-C", "--build-config"}))
    options.insert(options.end(), {"-C", *config});
  return {folder, ctest_listing(ctest.program, options, scratch)};
}

std::vector<ctest::ListedTest> tests_of(const TestedTree& tree,
                                        const ctest::CommandLine& line) try {
  return ctest::parse_test_list(tree.listing, line, ctest::default_timeout(line, {tree.folder}));
} catch (const std::exception&) {
  os::say(STDERR_FILENO, "ctest could not list the tests, so their timeouts are left to it");
  return {};
}

/// The terminal's signals reach ctest by themselves, and any other is passed on.
support::Exit wait_for_ctest(const support::Command& command) {
  support::Child ctest(command);
  const sigset_t relayed = support::relayed_signals();
  while (!ctest.poll()) {
    siginfo_t info{};
    const int signal = sigwaitinfo(&relayed, &info);
    if (signal > 0 && signal != SIGCHLD && info.si_code != SI_KERNEL) ctest.signal(signal);
  }
  return *ctest.poll();
}

/// Sets the variables of a run for this process and its children, and describes the run.
ctest::RecordedRun begin_ctest_run(const std::vector<ctest::ListedTest>& tests,
                                   const os::Path& scratch) {
  const os::Path list = scratch / "tests";
  os::write_file(list, ctest::test_list_text(tests));
  setenv(protocol::test_list_variable, list.c_str(), 1);
  setenv(settings::CtestRun::id_variable, ctest::new_run_id().c_str(), 1);
  setenv(settings::CtestRun::folder_variable, scratch.c_str(), 1);
  unsetenv(settings::CtestRun::test_variable);

  ctest::RecordedRun run{};
  run.start = last_write_time(list);
  run.start_unix_ms = os::to_unsigned(settings::CtestRun::current()->id).value_or(0) / 1000;
  run.folders = {ctest::UsedFolder::of(settings::parse(settings::gather()))};
  remove_ctest_reports(run.folders[0].dir);
  if (const auto first = std::ranges::find_if(tests, &ctest::ListedTest::replaces_preload);
      first != tests.end()) {
    os::say(STDERR_FILENO, "tests that set LD_PRELOAD themselves, such as " +
                               os::printable(first->name) +
                               ", get no cases unless they are attached");
  }
  return run;
}

support::Exit run_ctest_with_adapters(support::Command command, const ctest::CommandLine& line) {
  const os::ScratchDir scratch;
  const TestedTree tree = list_tested_tree(command, line, scratch.path());
  const os::Variables given = settings::gather();
  if (!given.contains("GPUHARNESS_PROFILE")) setenv("GPUHARNESS_PROFILE", "on", 1);
  // Each test has a working folder of its own.
  const os::Path folder = given.contains("GPUHARNESS_DIR") ? absolute(settings::parse(given).dir)
                                                           : tree.folder / "gpuharness-results";
  setenv("GPUHARNESS_DIR", folder.c_str(), 1);
  const ctest::RecordedRun run = begin_ctest_run(tests_of(tree, line), scratch.path());

  command.environment = os::all_variables();
  command.environment[protocol::cases_variable] = protocol::cases_wanted;
  replay::preload_if_needed(command, scratch.path());
  support::hold_signals();
  const support::Exit exit = wait_for_ctest(command);
  // A tree with attached programs has a run of its own, and has printed that run's summary.
  if (exists(tree.folder / "gpuharness-generated/hooks.cmake") || exit.signal != 0) return exit;
  try {
    std::error_code missing;
    if (!exists(settings::CtestRun::current()->notes(), missing) && exit.ok())
      os::say(STDOUT_FILENO, "no test has run a GoogleTest, Catch2 3 or pytest program");
    finish_ctest_run(run, ctest::read_finished_run_log(tree.folder, run.start));
  } catch (const std::exception& error) {
    os::say(STDOUT_FILENO, std::string("no report: ") + error.what());
  }
  return exit;
}

}  // namespace

int run_ctest(const os::Strings& arguments) {
  const auto program = os::find_program("ctest");
  if (!program) throw std::runtime_error("ctest is not on PATH");
  support::Command command{*program, arguments};
  command.argv.insert(command.argv.begin(), "ctest");
  const ctest::CommandLine line =
      ctest::parse_with_preset(command.argv, std::filesystem::current_path());
  const bool wants_help = arguments == os::Strings{"-h"} || arguments == os::Strings{"--help"};
  if (wants_help) os::write_all(STDOUT_FILENO, help_before_ctests_own);
  const bool only_informs =
      line.only_lists || std::ranges::any_of(arguments, [](const auto& word) {
        return word == "-h" || word.starts_with("--help") || word == "--version";
      });
  const support::Exit exit =
      only_informs ? *support::Child(command).wait({}) : run_ctest_with_adapters(command, line);
  if (exit.signal != 0) support::die_by(exit.signal);
  return exit.code;
}

}  // namespace gpuharness::commands
