#include "tool/commands/outputs.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "common/os/environment.hpp"
#include "tool/report/annotations.hpp"
#include "tool/report/junit.hpp"
#include "tool/report/markdown.hpp"

namespace gpuharness::commands {
namespace {

/// GitLab takes only paths that are relative to its project folder. Jenkins takes absolute ones,
/// and would start a relative one from the folder in which its `junit` step runs.
os::Path attachment_base(bool from_working_folder) {
  std::error_code error;
  if (const auto project = os::env("CI_PROJECT_DIR"))
    return std::filesystem::canonical(*project, error);
  if (os::env("JENKINS_URL") || os::env("JENKINS_HOME") || !from_working_folder) return {};
  return std::filesystem::current_path(error);
}

void print_file_problems(os::Strings problems) {
  constexpr std::size_t most_printed = 50;
  if (problems.size() > most_printed) {
    const std::size_t others = problems.size() - most_printed;
    problems.resize(most_printed);
    problems.push_back("and " + std::to_string(others) + " more files");
  }
  os::say(STDERR_FILENO, os::join(problems, "\n"));
}

}  // namespace

void write_report_file(const os::Path& file, const std::string& content) {
  std::error_code ignored;
  if (file == "-") {
    if (!os::write_all(STDOUT_FILENO, content)) os::throw_errno("cannot write to standard output");
  } else if (is_symlink(file, ignored) || is_other(file, ignored)) {
    // os::write_file() renames a new file into place, which would replace a link, pipe or device.
    const os::Fd target = os::open_file(file, O_WRONLY | O_CREAT | O_TRUNC);
    if (!os::write_all(target.get(), content)) os::throw_errno("cannot write " + file.string());
  } else {
    create_directories(file.parent_path(), ignored);
    os::write_file(file, content);
  }
}

int Outputs::console() const {
  const bool report_on_stdout = html == "-" || markdown == "-" || junit == "-" || sarif == "-";
  return report_on_stdout ? STDERR_FILENO : STDOUT_FILENO;
}

void Outputs::write(const results::Catalogue& catalogue, const analysis::Comparison* comparison,
                    const results::Catalogue* base) const {
  if (!html.empty()) {
    const report::Page page = report::html_page(catalogue, {trace_megabytes, comparison, base});
    print_file_problems(page.problems);
    write_report_file(html, page.html);
  }
  if (!markdown.empty()) write_report_file(markdown, report::markdown(catalogue, comparison));
  if (!junit.empty())
    write_report_file(junit, report::junit(catalogue, attachment_base(attach_from_working_folder)));
  if (sarif.empty() && !annotate) return;
  const auto annotations = report::annotations_of(catalogue);
  if (!sarif.empty()) write_report_file(sarif, report::sarif(annotations));
  if (annotate) os::write_all(console(), report::github_commands(annotations));
}

results::Catalogue read_results(const std::vector<os::Path>& folders) {
  results::Catalogue catalogue = results::read_catalogue(folders);
  print_file_problems(catalogue.problems);
  if (catalogue.cases.empty()) {
    throw std::runtime_error("there is no result in " +
                             os::join({folders.begin(), folders.end()}, ", ") +
                             "; run the tests with GPUHARNESS_PROFILE=on");
  }
  return catalogue;
}

}  // namespace gpuharness::commands
