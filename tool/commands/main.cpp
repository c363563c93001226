// The command line of the tool: each subcommand's options, and the function that it calls. This is
// the only file that includes CLI11, which is slow to compile.
#include <unistd.h>

#include <CLI/CLI.hpp>

#include "common/os/descriptors.hpp"
#include "common/os/home.hpp"
#include "common/settings/spelling.hpp"
#include "tool/commands/commands.hpp"
#include "tool/commands/path_options.hpp"
#include "tool/ctest/gate/gate.hpp"
#include "tool/replay/under_tool.hpp"

namespace gpuharness::commands {
namespace {

/// CLI11 never sees the words that some commands take, so it leaves them out of its usage line.
class UsageWithExtraWords : public CLI::Formatter {
 public:
  explicit UsageWithExtraWords(std::string words) : words_(std::move(words)) {}

  std::string make_usage(const CLI::App* app, std::string name) const override {
    return os::trim(CLI::Formatter::make_usage(app, std::move(name))) + " " + words_ + "\n";
  }

 private:
  std::string words_;
};

class Parser {
 public:
  /// Runs the subcommand that the arguments name, and returns its exit code.
  int parse_and_run(int argc, char** argv) {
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

 private:
  struct Subcommand {
    const char* name;
    const char* description;  ///< It is null for a subcommand that --help does not list.
    void (Parser::*define)(CLI::App& command);
  };

  /// Defining every subcommand takes over a millisecond, which each profiled test would pay. So if
  /// the first word names one, the others are left out.
  void add_subcommands(std::string_view first_word) {
    constexpr std::array subcommands = std::to_array<Subcommand>({
        {"doctor", "Check that this machine can trace and debug", &Parser::define_doctor},
        {"run", "Trace any CUDA program, or with --cases each of its tests", &Parser::define_run},
        {"ctest", "Run ctest on an unchanged build tree, and trace each of its cases", nullptr},
        {"show", "Print a case's kernels and API calls", &Parser::define_show},
        {"debug", "Replay a case under cuda-gdb and stop in a kernel", &Parser::define_debug},
        {"triage", "Replay a case to find its guilty kernel and line", &Parser::define_triage},
        {"profile", "Replay a case to say why its kernels are slow", &Parser::define_profile},
        {"coverage", "Print which lines of device code a run has executed",
         &Parser::define_coverage},
        {"kernels", "List kernels, and the cases that launch them", &Parser::define_kernels},
        {"report", "Summarise a run, and write its page and CI files", &Parser::define_report},
        {"diff", "Compare a run with another or with a baseline; exit 1 on a regression",
         &Parser::define_diff},
        {"supervise", nullptr, &Parser::define_supervise},
        {"gate", nullptr, &Parser::define_gate},
        {"before-ctest", nullptr, &Parser::define_before_ctest},
        {"after-ctest", nullptr, &Parser::define_after_ctest},
    });
    const auto is_named = [&](const Subcommand& each) { return each.name == first_word; };
    const bool any_is_named = std::any_of(subcommands.begin(), subcommands.end(), is_named);
    if (!any_is_named && !first_word.empty() && !first_word.starts_with('-')) {
      os::Strings names;
      for (const Subcommand& each : subcommands) {
        if (each.description != nullptr) names.emplace_back(each.name);
      }
      refuse_command(std::string(first_word), names);
    }
    for (const Subcommand& each : subcommands) {
      if (any_is_named && !is_named(each)) continue;
      CLI::App& command = *app_.add_subcommand(each.name);
      if (each.description != nullptr) {
        command.description(each.description);
      } else {
        command.group("");
      }
      if (each.define != nullptr) (this->*each.define)(command);
    }
  }

  [[noreturn]] static void refuse_command(const std::string& word, const os::Strings& names) {
    const auto closest = settings::closest_spelling(word, names);
    throw std::runtime_error(
        os::shell_quote(os::shorten(word, 80)) + " is not a command; " +
        (closest ? "did you mean " + *closest + "?" : "the commands are " + os::join(names, ", ")));
  }

  /// `run` and `triage` give the words after "--" to another program. CLI11 would read a word such
  /// as "[a,b]" as a list, so it never sees them. Returns the number of arguments that it may see.
  int set_aside_passed_on_words(int argc, char** argv) {
    char** const end = argv + argc;
    char** const separator = std::find(argv, end, std::string_view("--"));
    if (separator != end) passed_on_.assign(separator + 1, end);
    return static_cast<int>(separator - argv);
  }

  /// `action` runs once the subcommand's options have been parsed, and returns the exit code.
  void set_action(CLI::App& command, const std::function<int()>& action) {
    command.callback([this, action] {
      resolve_paths();
      exit_code_ = action();
    });
  }

  void add_case_options(CLI::App& command) {
    command.add_option("CASE", case_.text, "A case's name, or its artifact folder")->required();
    command.add_option("--dir", case_.dir,
                       "The artifact folder (default: GPUHARNESS_DIR, or nearby)");
  }

  void add_replay_options(CLI::App& command) {
    add_case_options(command);
    command
        .add_option("--program", case_.program,
                    "Replay with this program in place of the recorded one")
        ->type_name("FILE");
    command.add_flag("--yes", case_.confirmed,
                     "Run the recorded command without asking, whatever it is");
  }

  void add_kernel_option(CLI::App& command) {
    command.add_option("--kernel", stop_.kernel,
                       "Only the kernels that have this id or match this regex");
  }

  /// The folders are extra words, because an option would split one that is named like "[a,b]".
  static void accept_folders(CLI::App& command) {
    command.allow_extras()->footer(
        "DIR...: artifact folders to merge (default: GPUHARNESS_DIR, or nearby)");
    command.formatter(std::make_shared<UsageWithExtraWords>("[DIR...]"));
  }

  static os::Strings folders_of(const CLI::App& command) {
    os::Strings folders = command.remaining();
    for (auto& word : folders) {
      word = os::expand_home(word);
      if (word.starts_with('-'))
        throw std::runtime_error(command.get_name() + " has no option " + word);
    }
    return folders;
  }

  void resolve_paths() {
    case_.dir = existing_folder(case_.dir);
    script_ = existing_script(script_);
    for (std::string* path : {&case_.program, &outputs_.html, &outputs_.markdown, &outputs_.junit,
                              &diff_.base, &diff_.next, &coverage_.lcov}) {
      *path = os::expand_home(*path);
    }
  }

  void add_output_options(CLI::App& command) {
    command.add_option("--html", outputs_.html, "Write one page that needs no network")
        ->type_name("FILE");
    command
        .add_option("--markdown", outputs_.markdown,
                    "Write a CI job summary; - for standard output")
        ->type_name("FILE");
    command.add_option("--junit", outputs_.junit, "Write JUnit XML with attachments")
        ->type_name("FILE");
    command.add_option("--max-mb", outputs_.trace_megabytes, "The room for traces in the page")
        ->check(CLI::Range(0, 4096).description(""))
        ->capture_default_str();
  }

  void define_doctor(CLI::App& command) { set_action(command, doctor); }

  void define_run(CLI::App& command) {
    command.allow_extras();  // A user who forgets "--" then gets the message below, not CLI11's.
    command.formatter(std::make_shared<UsageWithExtraWords>("-- PROGRAM [ARGS...]"));
    command.add_flag("--cases", with_cases_,
                     "Give each case of a GoogleTest, Catch2 or pytest program its own result");
    set_action(command, [&] {
      if (passed_on_.empty() || !command.remaining().empty()) {
        throw std::runtime_error(
            "usage: gpuharness run -- PROGRAM ARGS, with any --cases before the --");
      }
      return run(passed_on_, with_cases_);
    });
  }

  void define_show(CLI::App& command) {
    add_case_options(command);
    command.add_flag("--all", all_rows_, "Print every row");
    set_action(command, [&] { return show(case_, all_rows_); });
  }

  void define_debug(CLI::App& command) {
    add_replay_options(command);
    auto* launch =
        command.add_option("--launch", stop_.launch, "Stop in this launch, counted from 1")
            ->check(CLI::Range(1LL, 1LL << 62).description("N"));
    command
        .add_option("--kernel", stop_.kernel,
                    "Stop in the first kernel that has this id or matches this regex")
        ->excludes(launch);
    command.add_option("--script", script_, "Run these debugger commands in place of a prompt");
    set_action(command, [&] { return debug(case_, stop_, script_); });
  }

  void define_triage(CLI::App& command) {
    add_replay_options(command);
    command.formatter(std::make_shared<UsageWithExtraWords>("[-- TOOL_ARGUMENTS...]"));
    auto* under = command.add_option("--under", triage_.tool,
                                     "Run it under this tool instead, which gets what follows --");
    under->check(CLI::IsMember(replay::tool_names()));
    auto* against = command.add_option("--against", triage_.good_program,
                                       "Compare each launch with a build in which the case passes");
    against->type_name("PROGRAM")->excludes(under);
    command
        .add_option("--tolerance", triage_.tolerance,
                    "The relative difference that floats may have there, such as 1e-4")
        ->needs(against);
    set_action(command, [&, against] {
      if (against->count() > 0) triage_.good_program = existing_program(triage_.good_program);
      triage_.tool_arguments = passed_on_;
      return triage(case_, triage_);
    });
  }

  void define_profile(CLI::App& command) {
    add_replay_options(command);
    add_kernel_option(command);
    set_action(command, [&] { return profile(case_, stop_.kernel); });
  }

  void define_coverage(CLI::App& command) {
    accept_folders(command);
    command.add_option("--lcov", coverage_.lcov, "Write a tracefile for lcov and genhtml")
        ->type_name("FILE");
    command.add_flag("--toolkit", coverage_.with_toolkit, "Count the toolkit's headers too");
    set_action(command, [&] { return coverage(folders_of(command), coverage_); });
  }

  void define_kernels(CLI::App& command) {
    accept_folders(command);
    add_kernel_option(command);
    set_action(command, [&] { return kernels(folders_of(command), stop_.kernel); });
  }

  void define_report(CLI::App& command) {
    accept_folders(command);
    add_output_options(command);
    set_action(command, [&] { return write_report(folders_of(command), outputs_); });
  }

  void define_diff(CLI::App& command) {
    command.add_option("BASE", diff_.base, "An artifact folder or a baseline file")->required();
    command.add_option("NEW", diff_.next,
                       "An artifact folder (default: GPUHARNESS_DIR, or nearby)");
    command.add_flag("--update", diff_.update, "Rewrite the baseline file BASE from NEW");
    command
        .add_option("--tolerance", diff_.tolerance_percent,
                    "The percentage by which a time may change")
        ->capture_default_str();
    add_output_options(command);
    set_action(command, [&] {
      const bool is_percentage = diff_.tolerance_percent >= 0;  // This is false for NaN too.
      if (!is_percentage) throw std::runtime_error("--tolerance must be a percentage of 0 or more");
      return diff(diff_, outputs_);
    });
  }

  void define_supervise(CLI::App& command) {
    // A prefix command stops parsing at its first plain word, here the executable's path. That word
    // and all after it arrive untouched, whatever they hold.
    command.prefix_command();
    set_action(command, [&] { return supervise(command.remaining()); });
  }

  void define_gate(CLI::App& command) {
    command.prefix_command();
    set_action(command, [&] { return ctest::run_gate(command.remaining()); });
  }

  void define_before_ctest(CLI::App& command) {
    command.add_option("--ctest-pid", ctest_pid_)->required();
    command.add_option("GENERATED_FOLDER", path_)->required();
    set_action(command, [&] { return before_ctest(ctest_pid_, path_); });
  }

  void define_after_ctest(CLI::App& command) { set_action(command, after_ctest); }

  CLI::App app_{"Traces and debugs the GPU work of GoogleTest cases.", "gpuharness"};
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

}  // namespace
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
