#pragma once

#include "tool/report/html.hpp"

namespace gpuharness::commands {

/// The files that `report` and `diff` may write. An empty name is none, and "-" standard output.
struct Outputs {
  std::string html;
  std::string markdown;
  std::string junit;
  std::uint64_t trace_megabytes = report::PageOptions{}.trace_megabytes;

  /// Where text for people goes, so that it stays out of a file that is piped on.
  int console() const;

  /// Throws std::system_error. Names the traces that the page lacks on standard error.
  void write(const results::Catalogue& catalogue, const analysis::Comparison* comparison = nullptr,
             const results::Catalogue* base = nullptr) const;
};

/// Names unreadable files on standard error. Throws std::runtime_error if there is no result.
results::Catalogue read_results(const std::vector<os::Path>& folders);

}  // namespace gpuharness::commands
