// Finds the subcommand that the command line names, and runs it.
#include <unistd.h>

#include "common/os/descriptors.hpp"
#include "common/settings/spelling.hpp"
#include "tool/arguments/parser.hpp"

namespace gpuharness::commands {
namespace {

[[noreturn]] void refuse_command(const std::string& word, const os::Strings& names) {
  const auto closest = settings::closest_spelling(word, names);
  throw std::runtime_error(
      os::shell_quote(os::shorten(word, 80)) + " is not a command; " +
      (closest ? "did you mean " + *closest + "?" : "the commands are " + os::join(names, ", ")));
}

}  // namespace

int Parser::parse_and_run(int argc, char** argv) {
  const std::string_view first_word = argc > 1 ? argv[1] : "";
  app_.set_version_flag("--version", "gpuharness " GPUHARNESS_VERSION);
  app_.require_subcommand(1);
  // All words after "ctest" are CTest's, even --help.
  if (first_word == "ctest") return run_ctest({argv + 2, argv + argc});
  if (first_word == "supervise-worker") return supervise_worker({argv + 2, argv + argc});
  add_subcommands(first_word);
  if (first_word == "run" || first_word == "triage") argc = set_aside_passed_on_words(argc, argv);
  try {
    app_.parse(argc, argv);
  } catch (const CLI::RequiredError& error) {
    // CLI11 looks for what is missing first, but a word that it does not know is the likelier
    // cause.
    const os::Strings unknown = app_.remaining(/*recurse=*/true);
    if (unknown.empty())
      app_.exit(error);
    else
      app_.exit(CLI::ExtrasError(unknown));
    return 2;
  } catch (const CLI::ParseError& error) {
    return app_.exit(error) == 0 ? 0 : 2;  // CLI11 also throws after --help, which is no error.
  }
  return exit_code_;
}

/// Defining every subcommand takes over a millisecond, which each profiled test would pay. So if
/// the first word names one, the others are left out.
void Parser::add_subcommands(std::string_view first_word) {
  constexpr const char* recording = "To record tests";
  constexpr const char* failing = "It crashed, hung or is wrong";
  constexpr const char* slow = "It is slow";
  constexpr const char* tested = "Is it tested";
  constexpr const char* looking = "What ran";
  constexpr std::array subcommands = std::to_array<Subcommand>({
      {"run", recording, "Trace any CUDA program, or with --cases each of its tests",
       &Parser::define_run},
      {"ctest", recording, "Run ctest on an unchanged build tree, and trace each of its cases",
       nullptr},
      {"doctor", recording, "Check that this machine can trace and debug", &Parser::define_doctor},
      {"triage", failing, "Replay a case to find its guilty kernel and line",
       &Parser::define_triage},
      {"debug", failing, "Replay a case or capsule under cuda-gdb, stop in a kernel",
       &Parser::define_debug},
      {"extract", failing, "Write one launch of a case as a file, a capsule",
       &Parser::define_extract},
      {"replay", failing, "Run a capsule; exit 0 if its output is the recorded one",
       &Parser::define_replay},
      {"profile", slow, "Replay a case or capsule to say why its kernels are slow",
       &Parser::define_profile},
      {"diff", slow, "Compare a run with another or with a baseline; exit 1 on a regression",
       &Parser::define_diff},
      {"coverage", tested, "Print which lines of device code a run has executed",
       &Parser::define_coverage},
      {"kernels", tested, "List kernels, and the cases that launch them", &Parser::define_kernels},
      {"show", looking, "Print a case's kernels and API calls", &Parser::define_show},
      {"report", looking, "Summarise a run, and write its page and CI files",
       &Parser::define_report},
      {"supervise", "", "", &Parser::define_supervise},
      {"gate", "", "", &Parser::define_gate},
      {"before-ctest", "", "", &Parser::define_before_ctest},
      {"after-ctest", "", "", &Parser::define_after_ctest},
  });
  const auto is_named = [&](const Subcommand& each) { return each.name == first_word; };
  const bool any_is_named = std::any_of(subcommands.begin(), subcommands.end(), is_named);
  if (!any_is_named && !first_word.empty() && !first_word.starts_with('-')) {
    os::Strings names;
    for (const Subcommand& each : subcommands) {
      if (!each.question.empty()) names.emplace_back(each.name);
    }
    refuse_command(std::string(first_word), names);
  }
  for (const Subcommand& each : subcommands) {
    if (any_is_named && !is_named(each)) continue;
    CLI::App& command = *app_.add_subcommand(each.name, each.description);
    command.group(std::string(each.question));
    if (each.define != nullptr) (this->*each.define)(command);
  }
  // A subcommand would inherit a footer that was set before it was added.
  app_.footer(
      "It is flaky:\n  Run the tests with GPUHARNESS_SHAKE=all, which exposes races, overruns and "
      "unwritten memory,\n  and give a failure to `gpuharness triage`\n\n"
      "The manual starts at README.md, which an installation has in share/doc/gpuharness.");
}

/// `run` and `triage` give the words after "--" to another program. CLI11 would read a word such
/// as "[a,b]" as a list, so it never sees them. Returns the number of arguments that it may see.
int Parser::set_aside_passed_on_words(int argc, char** argv) {
  char** const end = argv + argc;
  char** const separator = std::find(argv, end, std::string_view("--"));
  if (separator != end) passed_on_.assign(separator + 1, end);
  return static_cast<int>(separator - argv);
}

/// `action` runs once the subcommand's options have been parsed, and returns the exit code.
void Parser::set_action(CLI::App& command, const std::function<int()>& action) {
  command.callback([this, action] {
    resolve_paths();
    exit_code_ = action();
  });
}

}  // namespace gpuharness::commands

int main(int argc, char** argv) {
  gpuharness::os::reserve_standard_streams();
  try {
    return gpuharness::commands::Parser().parse_and_run(argc, argv);
  } catch (const std::exception& error) {
    gpuharness::os::say(STDERR_FILENO, error.what());
    return 2;
  }
}
