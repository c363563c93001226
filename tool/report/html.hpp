#pragma once

#include "tool/analysis/comparison.hpp"
#include "tool/results/compared_run.hpp"

/// The report page: one HTML file that needs no network. Its script and style are in page/. Its
/// data is an index (html_index.hpp) and compressed blocks of results and traces
/// (html_payload.hpp).
namespace gpuharness::report {

/// The comparison that a page shows.
struct PageDiff {
  const analysis::Comparison& comparison;
  const results::ComparedRun& next;
  const results::ComparedRun* base;  ///< It is null for a baseline, which has no attempts.
};

struct PageOptions {
  std::uint64_t trace_megabytes = 100;  ///< The most that traces may add to the page's size.
  const PageDiff* diff = nullptr;
};

/// Returns messages about the traces that are missing from the page.
os::Strings write_page(const results::Catalogue& catalogue, const PageOptions& options,
                       const os::TextSink& write);

}  // namespace gpuharness::report
