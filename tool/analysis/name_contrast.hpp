#pragma once

#include <vector>

#include "common/os/text.hpp"
#include "tool/analysis/cpp_names.hpp"

namespace gpuharness::analysis {

/// Writes each name briefly, with what tells it from the others. Of the names of one template,
/// the short arguments that differ are shown, and a long one only where those do not suffice. The
/// others become "...". A template that occurs once shows as many first arguments as fit in a few
/// words.
os::Strings contrast_names(const std::vector<SplitName>& names);

}  // namespace gpuharness::analysis
