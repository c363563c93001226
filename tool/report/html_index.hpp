#pragma once

#include <map>
#include <set>
#include <vector>

#include "tool/report/html.hpp"
#include "tool/report/html_measurements.hpp"
#include "tool/report/html_payload.hpp"
#include "tool/results/json.hpp"

namespace gpuharness::report {

/// The part of a page's data that is read as soon as the page opens: what its lists show, and where
/// everything else lies in the payload. page/model.js describes each member.
class PageIndex {
 public:
  /// Both arguments must outlive the index. `diff` may be null.
  PageIndex(const results::Catalogue& catalogue, const PageDiff* diff)
      : catalogue_(catalogue), diff_(diff) {}

  /// Lists every attempt that the page holds. Those that explain a failure or a change come first,
  /// because the last ones lose their traces if the page would be too large.
  Payload::Attempts attempts_by_importance() const;

  /// Adds the source files to `payload`, and then writes the index as a script element.
  void write_element(Payload& payload, const os::TextSink& write);

 private:
  /// The key is empty unless the case ran on several GPU models.
  using ChangesByGpu = std::map<std::string, const std::vector<analysis::Change>*>;
  ChangesByGpu changes_of(const results::Case& entry) const;

  /// Gives null if the case has no attempt in the base.
  const results::CompactAttempt* base_attempt_of(const results::Case& entry) const;

  results::Json kernel_uses_json(const results::Result& result);
  results::Json case_json(const results::Case& entry, const Payload& payload);
  void add_comparison(const results::Case& entry, const Payload& payload,
                      results::Json& json) const;
  results::Json run_json(const Payload& payload, results::Json coverage) const;

  const results::Catalogue& catalogue_;
  const PageDiff* diff_;
  std::set<std::string> gpu_models_;

  // Kernel names are long, so the index lists each one once, and cases refer to it by position.
  os::Strings kernel_names_;
  std::map<analysis::KernelId, std::size_t> kernel_positions_;
};

}  // namespace gpuharness::report
