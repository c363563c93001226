// The options of each subcommand, and the function that it calls.

#include "common/os/home.hpp"
#include "tool/arguments/parser.hpp"
#include "tool/commands/path_options.hpp"
#include "tool/ctest/gate/gate.hpp"
#include "tool/replay/under_tool.hpp"

namespace gpuharness::commands {
namespace {

constexpr const char* case_or_capsule = "A case's name, its artifact folder, or a capsule";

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

CLI::Validator launch_number() {
  return {[](const std::string& text) -> std::string {
            if (CLI::Range(1LL, 1LL << 62)(text).empty()) return {};
            return "\"" + text + "\" is not the number of a launch; launches are counted from 1";
          },
          "N"};
}

}  // namespace

void Parser::add_case_options(CLI::App& command) {
  command.add_option("CASE", case_.text, "A case's name, or its artifact folder")->required();
  command.add_option("--dir", case_.dir,
                     "The artifact folder (default: GPUHARNESS_DIR, or nearby)");
}

void Parser::add_replay_options(CLI::App& command) {
  add_case_options(command);
  command
      .add_option("--program", case_.program,
                  "Replay with this program in place of the recorded one")
      ->type_name("FILE");
  command.add_option("--build", case_.build, "Replay with the program in this build tree")
      ->type_name("DIR");
  command.add_flag("--yes", case_.confirmed,
                   "Run the recorded command without asking, whatever it is");
}

void Parser::add_kernel_option(CLI::App& command) {
  command.add_option("--kernel", stop_.kernel,
                     "Only the kernels that have this id or match this regex");
}

void Parser::accept_folders(CLI::App& command) {
  command.allow_extras()->footer(
      "DIR...: artifact folders to merge (default: GPUHARNESS_DIR, or nearby)");
  command.formatter(std::make_shared<UsageWithExtraWords>("[DIR...]"));
}

os::Strings Parser::folders_of(const CLI::App& command) {
  os::Strings folders = command.remaining();
  for (auto& word : folders) {
    word = os::expand_home(word);
    if (word.starts_with('-'))
      throw std::runtime_error(command.get_name() + " has no option " + word);
  }
  return folders;
}

void Parser::resolve_paths() {
  case_.dir = existing_folder(case_.dir);
  script_ = existing_script(script_);
  for (std::string* path :
       {&case_.program, &case_.build, &outputs_.sarif, &outputs_.html, &outputs_.markdown,
        &outputs_.junit, &diff_.base, &diff_.next, &coverage_.lcov}) {
    *path = os::expand_home(*path);
  }
}

void Parser::add_output_options(CLI::App& command) {
  command.add_option("--html", outputs_.html, "Write one page that needs no network")
      ->type_name("FILE");
  command
      .add_option("--markdown", outputs_.markdown, "Write a CI job summary; - for standard output")
      ->type_name("FILE");
  command.add_option("--junit", outputs_.junit, "Write JUnit XML with attachments")
      ->type_name("FILE");
  command.add_option("--sarif", outputs_.sarif, "Write failures and likely bugs as SARIF 2.1.0")
      ->type_name("FILE");
  command.add_flag("--annotate", outputs_.annotate, "Print them as GitHub Actions annotations");
  command.add_option("--max-mb", outputs_.trace_megabytes, "The room for traces in the page")
      ->check(CLI::Range(0, 4096).description(""))
      ->capture_default_str();
}

void Parser::define_doctor(CLI::App& command) { set_action(command, doctor); }

void Parser::define_run(CLI::App& command) {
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

void Parser::define_show(CLI::App& command) {
  add_case_options(command);
  command.add_flag("--all", all_rows_, "Print every row");
  set_action(command, [&] { return show(case_, all_rows_); });
}

void Parser::define_debug(CLI::App& command) {
  add_replay_options(command);
  command.get_option("CASE")->description(case_or_capsule);
  auto* launch =
      command.add_option("--launch", stop_.launch, "Stop in this launch, counted from 1")
          ->check(launch_number());
  command
      .add_option("--kernel", stop_.kernel,
                  "Stop in the first kernel that has this id or matches this regex")
      ->excludes(launch);
  command.add_option("--script", script_, "Run these debugger commands in place of a prompt");
  set_action(command, [&] { return debug(case_, stop_, script_); });
}

void Parser::define_triage(CLI::App& command) {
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

void Parser::define_profile(CLI::App& command) {
  add_replay_options(command);
  command.get_option("CASE")->description(case_or_capsule);
  add_kernel_option(command);
  set_action(command, [&] { return profile(case_, stop_.kernel); });
}

void Parser::define_extract(CLI::App& command) {
  add_replay_options(command);
  command
      .add_option("--launch", stop_.launch,
                  "The launch, counted from 1 (default: the one behind the failure)")
      ->check(launch_number());
  command.add_option("-o,--output", path_, "The file to write (default: CASE-N.capsule)")
      ->type_name("FILE");
  set_action(command, [&] { return extract(case_, stop_.launch, os::expand_home(path_)); });
}

void Parser::define_replay(CLI::App& command) {
  command.add_option("FILE", path_, "A capsule, from extract or GPUHARNESS_CAPSULES")->required();
  set_action(command, [&] { return replay_capsule(os::expand_home(path_)); });
}

void Parser::define_coverage(CLI::App& command) {
  accept_folders(command);
  command.add_option("--lcov", coverage_.lcov, "Write a tracefile for lcov and genhtml")
      ->type_name("FILE");
  command.add_flag("--toolkit", coverage_.with_toolkit, "Count the toolkit's headers too");
  set_action(command, [&] { return coverage(folders_of(command), coverage_); });
}

void Parser::define_kernels(CLI::App& command) {
  accept_folders(command);
  add_kernel_option(command);
  set_action(command, [&] { return kernels(folders_of(command), stop_.kernel); });
}

void Parser::define_report(CLI::App& command) {
  accept_folders(command);
  add_output_options(command);
  set_action(command, [&] { return write_report(folders_of(command), outputs_); });
}

void Parser::define_diff(CLI::App& command) {
  command.add_option("BASE", diff_.base, "An artifact folder or a baseline file")->required();
  command.add_option("NEW", diff_.next, "An artifact folder (default: GPUHARNESS_DIR, or nearby)");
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

void Parser::define_supervise(CLI::App& command) {
  // A prefix command stops parsing at its first plain word, here the executable's path. That word
  // and all after it arrive untouched, whatever they hold.
  command.prefix_command();
  set_action(command, [&] { return supervise(command.remaining()); });
}

void Parser::define_gate(CLI::App& command) {
  command.prefix_command();
  set_action(command, [&] { return ctest::run_gate(command.remaining()); });
}

void Parser::define_before_ctest(CLI::App& command) {
  command.add_option("--ctest-pid", ctest_pid_)->required();
  command.add_option("GENERATED_FOLDER", path_)->required();
  set_action(command, [&] { return before_ctest(ctest_pid_, path_); });
}

void Parser::define_after_ctest(CLI::App& command) { set_action(command, after_ctest); }

}  // namespace gpuharness::commands
