#pragma once

#include "tool/analysis/comparison.hpp"
#include "tool/results/catalogue.hpp"

namespace gpuharness::report {

struct PageOptions {
  std::uint64_t trace_megabytes = 100;
  const analysis::Comparison* comparison = nullptr;
  const results::Catalogue* base = nullptr;  ///< Null too if the comparison was with a baseline.
};

struct Page {
  std::string html;
  os::Strings problems;  ///< Traces that are not in it.
};

/// One file that needs no network. Its script and style are in page/.
Page html_page(const results::Catalogue& catalogue, const PageOptions& options);

}  // namespace gpuharness::report
