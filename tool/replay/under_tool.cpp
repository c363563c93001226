#include "tool/replay/under_tool.hpp"

#include <unistd.h>

#include <algorithm>

#include "tool/debugger/sanitizer_findings.hpp"
#include "tool/debugger/tools.hpp"
#include "tool/replay/pass.hpp"

namespace gpuharness::replay {
namespace {

bool has_option(const os::Strings& arguments, const char* option, const char* short_form = "") {
  return std::any_of(arguments.begin(), arguments.end(), [&](const std::string& word) {
    return word.starts_with(option) || word == short_form;
  });
}

/// The program and its default options, less those that `users_arguments` give another value. nsys
/// and ncu write their report to the path `report` with an extension added.
os::Strings tool_with_defaults(const std::string& tool, const os::Path& report,
                               const os::Strings& users_arguments) {
  if (tool == "nsys") {
    os::Strings words{tool, "profile", "--output=" + report.string()};
    if (!has_option(users_arguments, "--trace", "-t")) words.emplace_back("--trace=cuda,nvtx");
    return words;
  }
  if (tool == "ncu") {
    os::Strings words{tool, "--export=" + report.string(), "--nvtx"};
    // By default ncu locks the GPU's clocks, for everybody who shares that GPU.
    if (!has_option(users_arguments, "--clock-control")) words.emplace_back("--clock-control=none");
    return words;
  }
  os::Strings words{"compute-sanitizer", "--tool=" + tool, "--error-exitcode=1"};
  if (!has_option(users_arguments, "--strip-paths")) words.emplace_back("--strip-paths=no");
  return words;
}

/// Throws std::runtime_error if the tool is not installed.
os::Strings tool_command(const std::string& tool, const os::Path& report,
                         const os::Strings& users_arguments) {
  os::Strings words = tool_with_defaults(tool, report, users_arguments);
  words.insert(words.end(), users_arguments.begin(), users_arguments.end());
  const auto program = debugger::find_cuda_tool(words[0]);
  if (!program) {
    throw std::runtime_error(words[0] + " was not found on PATH or in the CUDA toolkit");
  }
  words[0] = *program;
  return words;
}

void copy_reports(const os::Path& reports, results::Attempt& attempt) {
  for (const auto& entry : std::filesystem::directory_iterator(reports)) {
    const os::Path kept = attempt.folder / entry.path().filename();
    // Overwriting would write through a link, which a downloaded folder may hold.
    std::filesystem::remove(kept);
    copy(entry.path(), kept);
    attempt.record_file(kept.filename());
    os::say(STDOUT_FILENO, "filed: " + kept.string());
  }
}

/// They take the place of that tool's earlier findings.
void add_findings(const std::string& output, Diagnosis& diagnosis) {
  results::Result& result = diagnosis.attempt.result;
  const auto is_outdated = [&](const analysis::Finding& finding) {
    return debugger::is_from_sanitizer(finding, diagnosis.tool);
  };
  diagnosis.result_changed = std::erase_if(result.findings, is_outdated) > 0;
  for (auto& finding : debugger::read_sanitizer_findings(output, diagnosis.tool).findings) {
    // The sanitizer also tells of errors that CUDA has returned, which its text above shows.
    if (finding.message.find(": Program hit ") != std::string::npos) continue;
    if (diagnosis.settings.rules.action(finding.rule, result.case_id().program, result.ref.name,
                                        finding.place()) == settings::Action::off)
      continue;
    diagnosis.findings_to_print.push_back(finding);
    result.findings.push_back(std::move(finding));
    diagnosis.result_changed = true;
  }
}

class UnderTool : public ReplayPass {
 public:
  bool applies(const Diagnosis& diagnosis) const override {
    return diagnosis.occasion == Occasion::triage_under_tool;
  }

  void run(Diagnosis& diagnosis) const override {
    const results::Result& result = diagnosis.attempt.result;
    const std::string& tool = diagnosis.tool;
    // Both profilers expand % in a path, so they write into a folder whose name is known to be
    // plain.
    const os::ScratchDir reports;
    const os::Strings wrapper = tool_command(tool, reports.path() / tool, diagnosis.tool_arguments);
    os::say(STDOUT_FILENO, "running " + result.ref.name + " under " + os::join(wrapper, " "));

    const Replayer replayer(result, diagnosis.settings, diagnosis.time_limit);
    const ReplayResult replay =
        replayer.run(Selection::case_alone, protocol::pass::UnderOtherTool{}, wrapper);
    os::write_all(STDOUT_FILENO, replay.output);
    os::write_file(reports.path() / (tool + ".txt"), replay.output);
    copy_reports(reports.path(), diagnosis.attempt);
    if (!replay.exit) {
      os::say(STDOUT_FILENO, tool + " was ended after " +
                                 os::seconds_text(diagnosis.time_limit.count()) +
                                 " (GPUHARNESS_REPLAY_SECONDS)");
    } else if (replay.why_case_did_not_run()) {
      os::say(STDOUT_FILENO, "the case was not seen to run, so " + tool + " has not checked it");
    }
    if (tool.ends_with("check")) add_findings(replay.output, diagnosis);
    diagnosis.answered = replay.exit && replay.exit->ok();
  }
};

const Registration<UnderTool> under_tool(60);

}  // namespace

os::Strings tool_names() {
  return {"memcheck", "racecheck", "initcheck", "synccheck", "nsys", "ncu"};
}

}  // namespace gpuharness::replay
