#pragma once

#include <functional>
#include <string_view>
#include <utility>

#include "tool/analysis/measures.hpp"

namespace gpuharness::analysis {

/// A program's file name and a case's name. Only cases that share both are compared or paired.
using CaseName = std::pair<std::string_view, std::string_view>;

/// One side of a comparison. The measures of a large suite would take a gigabyte, so they are made
/// or expanded for a range of names at a time.
class MeasureSource {
 public:
  virtual ~MeasureSource() = default;

  /// The names are sorted, and may repeat. They are valid for as long as the source is.
  virtual std::vector<CaseName> names() const = 0;

  /// Gives the measures of every case from the name `first` up to and including `last`.
  virtual RunMeasures measures(CaseName first, CaseName last) const = 0;
};

using PartVisitor = std::function<void(const RunMeasures& base, const RunMeasures& next)>;

/// Calls `visit` with the measures that the two sides have for one range of names after another.
void for_each_part(const MeasureSource& base, const MeasureSource& next, const PartVisitor& visit);

}  // namespace gpuharness::analysis
