#pragma once

#include "tool/analysis/measure_source.hpp"

namespace gpuharness::results {

/// The measures of any number of cases, held as compact_bytes.hpp describes.
class CompactMeasures : public analysis::MeasureSource {
 public:
  CompactMeasures() = default;
  explicit CompactMeasures(const analysis::RunMeasures& run);

  /// Returns false, and changes nothing, if the case has measures already.
  bool add(analysis::CaseId id, const analysis::Measures& measures);

  std::size_t size() const { return bytes_by_case_.size(); }

  /// Visits the cases in the order of their ids.
  void for_each(
      const std::function<void(const analysis::CaseId&, const analysis::Measures&)>& visit) const;

  std::vector<analysis::CaseName> names() const override;
  analysis::RunMeasures measures(analysis::CaseName first, analysis::CaseName last) const override;

 private:
  std::map<analysis::CaseId, std::string> bytes_by_case_;
};

}  // namespace gpuharness::results
