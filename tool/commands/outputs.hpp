#pragma once

#include "tool/report/html.hpp"

/// The reading of results and the writing of report files, which several commands share.
namespace gpuharness::commands {

/// The report files to write. An empty name means no file, and "-" means standard output.
struct Outputs {
  std::string html;
  std::string markdown;
  std::string junit;
  std::string sarif;
  /// Whether to print GitHub's annotations among the messages to the user.
  bool annotate = false;
  std::uint64_t trace_megabytes = report::PageOptions{}.trace_megabytes;
  /// Whether JUnit's attachments are relative to the working folder where no CI server is known.
  bool attach_from_working_folder = true;

  /// The names of all four reports, including the empty ones.
  os::Strings files() const { return {html, markdown, junit, sarif}; }

  /// The descriptor for messages to the user. It is standard error if a report goes to standard
  /// output, so that the messages do not end up in that report.
  int console() const;

  /// Writes the files, and names on standard error the traces that are missing from the page.
  /// `diff` is null unless the reports show a comparison. Throws std::system_error.
  void write(const results::Catalogue& catalogue, const report::PageDiff* diff = nullptr) const;
};

/// Reads the current results, and names on standard error the files that cannot be read. Throws
/// std::runtime_error if there is no result at all.
results::Catalogue read_results(const std::vector<os::Path>& folders);

/// Writes a file that the user has named, or to standard output for "-". Throws std::system_error.
void write_report_file(const os::Path& file, const std::string& content);

}  // namespace gpuharness::commands
