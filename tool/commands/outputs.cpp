#include "tool/commands/outputs.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "tool/report/junit.hpp"
#include "tool/report/markdown.hpp"

namespace gpuharness::commands {
namespace {

void deliver(const os::Path& file, const std::string& content) {
  std::error_code ignored;
  if (file == "-") {
    if (!os::write_all(STDOUT_FILENO, content)) os::throw_errno("cannot write to standard output");
  } else if (is_symlink(file, ignored) || is_other(file, ignored)) {
    // Renaming over a link, a pipe or a device would replace it.
    if (!os::write_all(os::open_file(file, O_WRONLY | O_CREAT | O_TRUNC).get(), content)) {
      os::throw_errno("cannot write " + file.string());
    }
  } else {
    create_directories(file.parent_path(), ignored);
    os::write_file(file, content);
  }
}

void name_problems(os::Strings problems) {
  constexpr std::size_t most = 50;
  if (const auto count = problems.size(); count > most) {
    problems.resize(most);
    problems.push_back("and " + std::to_string(count - most) + " more files");
  }
  os::say(STDERR_FILENO, os::join(problems, "\n"));
}

}  // namespace

int Outputs::console() const {
  return html == "-" || markdown == "-" || junit == "-" ? STDERR_FILENO : STDOUT_FILENO;
}

void Outputs::write(const results::Catalogue& catalogue, const analysis::Comparison* comparison,
                    const results::Catalogue* base) const {
  if (!html.empty()) {
    const report::Page page = report::html_page(catalogue, {trace_megabytes, comparison, base});
    name_problems(page.problems);
    deliver(html, page.html);
  }
  if (!markdown.empty()) deliver(markdown, report::markdown(catalogue, comparison));
  if (!junit.empty()) deliver(junit, report::junit(catalogue));
}

results::Catalogue read_results(const std::vector<os::Path>& folders) {
  results::Catalogue catalogue = results::read_catalogue(folders);
  name_problems(catalogue.problems);
  if (catalogue.cases.empty()) {
    throw std::runtime_error("there is no result in " +
                             os::join({folders.begin(), folders.end()}, ", ") +
                             "; run the tests with GPUHARNESS_PROFILE=on");
  }
  return catalogue;
}

}  // namespace gpuharness::commands
