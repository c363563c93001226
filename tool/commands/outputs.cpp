#include "tool/commands/outputs.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <set>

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

void refuse_shared_file(const os::Strings& files) {
  std::set<os::Path> paths;
  for (const std::string& file : files) {
    std::error_code error;
    if (file.empty() || file == "-" || std::filesystem::is_other(file, error)) continue;
    const os::Path path = weakly_canonical(std::filesystem::absolute(file), error);
    if (!error && !paths.insert(path).second)
      throw std::runtime_error(file + " is named for two reports; give each its own file");
  }
}

void write_report_pieces(const os::Path& file, const os::TextSource& content) {
  std::error_code ignored;
  if (file == "-") {
    os::write_pieces(STDOUT_FILENO, "to standard output", content);
  } else if (is_symlink(file, ignored) || is_other(file, ignored)) {
    // os::write_file() renames a new file into place, which would replace a link, pipe or device.
    const os::Fd target = os::open_file(file, O_WRONLY | O_CREAT | O_TRUNC);
    os::write_pieces(target.get(), file, content);
  } else {
    create_directories(file.parent_path(), ignored);
    os::write_file(file, content);
  }
}

}  // namespace

void write_report_file(const os::Path& file, const std::string& content) {
  write_report_pieces(file, [&](const os::TextSink& write) { write(content); });
}

int Outputs::console() const {
  const bool report_on_stdout = std::ranges::any_of(
      files(), [](const std::string& file) { return file == "-" || file == "/dev/stdout"; });
  return report_on_stdout ? STDERR_FILENO : STDOUT_FILENO;
}

void Outputs::write(const results::Catalogue& catalogue, const report::PageDiff* diff) const {
  refuse_shared_file(files());
  if (!html.empty()) {
    write_report_pieces(html, [&](const os::TextSink& write) {
      print_file_problems(report::write_page(catalogue, {trace_megabytes, diff}, write));
    });
  }
  if (!markdown.empty()) {
    write_report_file(markdown,
                      report::markdown(catalogue, diff != nullptr ? &diff->comparison : nullptr));
  }
  if (!junit.empty()) {
    write_report_pieces(junit, [&](const os::TextSink& write) {
      report::write_junit(catalogue, attachment_base(attach_from_working_folder), write);
    });
  }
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
