#pragma once

#include "tool/analysis/comparison.hpp"
#include "tool/results/catalogue.hpp"

/// The report page: one HTML file that needs no network. Its script and style are in page/. Its
/// data is an index (html_index.hpp) and compressed blocks of results and traces
/// (html_payload.hpp).
namespace gpuharness::report {

struct PageOptions {
  std::uint64_t trace_megabytes = 100;  ///< The most that traces may add to the page's size.
  const analysis::Comparison* comparison = nullptr;  ///< It is null unless the page shows a diff.
  /// The run with which `comparison` compares. It is null for a baseline, which has no attempts.
  const results::Catalogue* base = nullptr;
};

struct Page {
  std::string html;
  os::Strings problems;  ///< Messages about the traces that are missing from the page.
};

Page html_page(const results::Catalogue& catalogue, const PageOptions& options);

}  // namespace gpuharness::report
