#pragma once

#include <map>
#include <vector>

#include "tool/report/html.hpp"
#include "tool/report/html_measurements.hpp"
#include "tool/report/html_payload.hpp"
#include "tool/results/json.hpp"
#include "tool/results/measures.hpp"

namespace gpuharness::report {

/// The part of a page's data that is read as soon as the page opens: what its lists show, and where
/// everything else lies in the payload. page/model.js describes each member.
class PageIndex {
 public:
  /// Both arguments must outlive the index.
  PageIndex(const results::Catalogue& catalogue, const PageOptions& options);

  /// Lists every attempt that the page holds. Those that explain a failure or a change come first,
  /// because the last ones lose their traces if the page would be too large.
  std::vector<const results::Attempt*> attempts_by_importance() const;

  /// Appends the index to `html`, as a script element, and adds the source files to `payload`.
  void append_element(Payload& payload, std::string& html);

 private:
  /// The key is empty unless the case ran on several GPU models.
  using ChangesByGpu = std::map<std::string, const std::vector<analysis::Change>*>;
  ChangesByGpu changes_of(const results::Case& entry) const;

  /// Gives null if the case has no attempt in the base.
  const results::Attempt* base_attempt_of(const results::Case& entry) const;

  results::Json kernel_uses_json(const results::Result& result);
  results::Json case_json(const results::Case& entry, const Payload& payload);
  void add_comparison(const results::Case& entry, const Payload& payload,
                      results::Json& json) const;
  results::Json run_json(Payload& payload) const;

  const results::Catalogue& catalogue_;
  const PageOptions& options_;
  std::optional<results::ComparisonIds> ids_;  ///< Only the page of a comparison has them.
  std::map<analysis::CaseId, const results::Attempt*> base_attempts_;
  std::optional<VerdictFigures> verdict_figures_;  ///< Only a comparison of two runs has them.

  // Kernel names are long, so the index lists each one once, and cases refer to it by position.
  os::Strings kernel_names_;
  std::map<analysis::KernelId, std::size_t> kernel_positions_;
};

}  // namespace gpuharness::report
