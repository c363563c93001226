#include "tool/commands/ctest_reports.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "tool/commands/outputs.hpp"

namespace gpuharness::commands {
namespace {

bool holds_text(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool is_own_page(std::string_view start) {
  return holds_text(start,
                    "img-src data:\">\n<link rel=\"icon\" href=\"data:,\">\n"
                    "<title>GPU tests</title>");
}

/// GoogleTest's own XML has gpuharness's properties too, but other attributes on its first element.
bool is_own_junit(std::string_view start) {
  const std::string_view first_elements = start.substr(0, start.find("<testsuite "));
  return holds_text(first_elements, "\" skipped=\"") &&
         (holds_text(start, "<property name=\"gpuharness_") ||
          holds_text(first_elements, "<testsuites tests=\"0\" failures=\"0\" errors=\"0\" skip"));
}

using StartCheck = bool (*)(std::string_view start);

bool is_own_report(const os::Path& file, StartCheck is_own) {
  std::error_code error;
  if (!is_regular_file(symlink_status(file, error))) return false;
  std::string start(64 << 10, '\0');
  const os::Fd opened(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  return read(opened.get(), start.data(), start.size()) > 0 && is_own(start);
}

/// Gives the path if it may be written, and otherwise an empty text.
std::string free_or_own(const os::Path& file, StartCheck is_own) {
  std::error_code error;
  if (!exists(symlink_status(file, error)) || is_own_report(file, is_own)) return file;
  os::say(STDOUT_FILENO, file.string() +
                             " is not replaced, because gpuharness did not write it; "
                             "`gpuharness report` can write to another file");
  return {};
}

}  // namespace

void write_ctest_reports(const results::Catalogue& catalogue, const os::Path& folder) {
  // CTest runs this in the build tree, which is not where a CI server looks for attachments.
  const Outputs outputs{.html = free_or_own(folder / "report.html", is_own_page),
                        .junit = free_or_own(folder / "junit.xml", is_own_junit),
                        .annotate = os::env("GITHUB_ACTIONS") == "true",
                        .attach_from_working_folder = false};
  outputs.write(catalogue);
  if (!outputs.html.empty()) os::say(STDOUT_FILENO, "report: " + outputs.html);
}

void remove_ctest_reports(const os::Path& folder) {
  const auto remove_if_own = [](const os::Path& file, StartCheck is_own) {
    if (is_own_report(file, is_own)) unlink(file.c_str());
  };
  remove_if_own(folder / "report.html", is_own_page);
  remove_if_own(folder / "junit.xml", is_own_junit);
}

}  // namespace gpuharness::commands
