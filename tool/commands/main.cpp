#include <unistd.h>

#include <CLI/CLI.hpp>

#include "tool/commands/commands.hpp"
#include "tool/replay/under_tool.hpp"
#include "tool/supervisor/supervisor.hpp"

namespace gpuharness::commands {
namespace {

void add_case(CLI::App& command, CaseArgument& which) {
  command.add_option("CASE", which.text, "A case's name, or its artifact folder")->required();
  command.add_option("--dir", which.dir,
                     "The artifact folder (default: GPUHARNESS_DIR, or nearby)");
}

void add_outputs(CLI::App& command, Outputs& outputs) {
  command.add_option("--html", outputs.html, "Write one page that needs no network")
      ->type_name("FILE");
  command
      .add_option("--markdown", outputs.markdown, "Write a CI job summary; - for standard output")
      ->type_name("FILE");
  command.add_option("--junit", outputs.junit, "Write JUnit XML with attachments")
      ->type_name("FILE");
  command.add_option("--max-mb", outputs.trace_megabytes, "The room for traces in the page")
      ->check(CLI::Range(0, 4096).description(""))
      ->capture_default_str();
}

int dispatch(int argc, char** argv) {
  CLI::App app("Traces and debugs the GPU work of GoogleTest cases.", "gpuharness");
  app.set_version_flag("--version", "gpuharness " GPUHARNESS_VERSION);
  app.require_subcommand(1);
  int code = 0;
  CaseArgument which;

  app.add_subcommand("doctor", "Check that this machine can trace and debug")->callback([&] {
    code = doctor();
  });

  // CLI11 would read an argument such as "[a,b]" as a list, so it never sees the program's.
  char** const separator = std::find(argv, argv + argc, std::string_view("--"));
  const std::string_view first = argc > 1 ? argv[1] : "";
  const bool passes_on = first == "run" || first == "triage";
  const os::Strings passed_on(std::min(separator + 1, argv + argc), argv + argc);
  app.add_subcommand("run", "gpuharness run -- PROGRAM ARGS: trace any CUDA program")
      ->allow_extras()
      ->callback([&] {
        if (separator != argv + 2 || argc < 4) {
          throw std::runtime_error("usage: gpuharness run -- PROGRAM ARGS");
        }
        code = run(passed_on);
      });

  bool all_rows = false;
  auto* command = app.add_subcommand("show", "Print a case's kernels and API calls");
  add_case(*command, which);
  command->add_flag("--all", all_rows, "Print every row");
  command->callback([&] { code = show(which, all_rows); });

  debugger::StopWish wish;
  std::string script;
  command = app.add_subcommand("debug", "Replay a case under cuda-gdb and stop in a kernel");
  add_case(*command, which);
  auto* launch = command->add_option("--launch", wish.launch, "Stop in this launch, counted from 1")
                     ->check(CLI::Range(1LL, 1LL << 62).description("N"));
  command->add_option("--kernel", wish.kernel, "Stop in the first kernel that matches this regex")
      ->excludes(launch);
  command->add_option("--script", script, "Run these debugger commands in place of a prompt");
  command->callback([&] { code = debug(which, wish, script); });

  std::string tool;
  command = app.add_subcommand("triage", "Replay a case to find its guilty kernel and line");
  add_case(*command, which);
  command->add_option("--under", tool, "Run it under this tool instead, which gets what follows --")
      ->check(CLI::IsMember(replay::tool_names()));
  command->callback([&] { code = triage(which, tool, passed_on); });

  Outputs outputs;
  command = app.add_subcommand("report", "Summarise a run, and write its page and CI files");
  command->allow_extras()->footer(
      "DIR...: artifact folders to merge (default: GPUHARNESS_DIR, or nearby)");
  add_outputs(*command, outputs);
  command->callback([&, command] {
    for (const auto& word : command->remaining()) {
      if (word.starts_with('-')) throw std::runtime_error("report has no option " + word);
    }
    code = write_report(command->remaining(), outputs);
  });

  DiffArguments sides;
  command = app.add_subcommand(
      "diff", "Compare a run with another or with a baseline; exit 1 on a regression");
  command->add_option("BASE", sides.base, "An artifact folder or a baseline file")->required();
  command->add_option("NEW", sides.next, "An artifact folder (default: GPUHARNESS_DIR, or nearby)");
  command->add_flag("--update", sides.update, "Rewrite the baseline file BASE from NEW");
  command
      ->add_option("--tolerance", sides.tolerance_percent,
                   "The percentage by which a time may change")
      ->capture_default_str();
  add_outputs(*command, outputs);
  command->callback([&] {
    if (!(sides.tolerance_percent >= 0))
      throw std::runtime_error("--tolerance must be a percentage of 0 or more");
    code = diff(sides, outputs);
  });

  try {
    app.parse(passes_on ? static_cast<int>(separator - argv) : argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return code;
}

}  // namespace
}  // namespace gpuharness::commands

int main(int argc, char** argv) {
  try {
    // An attached program hands itself over as: gpuharness supervise EXECUTABLE ARGV...
    if (argc > 3 && std::string_view(argv[1]) == "supervise") {
      return gpuharness::supervisor::supervise({argv[2], {argv + 3, argv + argc}});
    }
    if (argc == 2 && std::string_view(argv[1]) == "after-ctest")
      return gpuharness::commands::after_ctest();
    return gpuharness::commands::dispatch(argc, argv);
  } catch (const std::exception& error) {
    gpuharness::os::say(STDERR_FILENO, error.what());
    return 2;
  }
}
