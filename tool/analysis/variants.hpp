#pragma once

#include <vector>

#include "tool/analysis/identity.hpp"

/// A recorded variant holds the paths of one machine, and arguments that all variants share.
/// Reports and baselines use a short variant, which holds only what tells a case from the others of
/// its name.
namespace gpuharness::analysis {

struct RecordedCase {
  CaseId* id = nullptr;
  std::size_t source = 0;  ///< Numbers the artifact folder. Two of them may be of different trees.
};

/// Replaces each case's variant by the short one. That of a case with no namesake is empty. Two
/// cases get the same one only if they are the same case, recorded in different build trees.
void shorten_variants(std::vector<RecordedCase> cases);

/// Whether `recorded` has everything that the short variant `brief` names.
bool describes(const Variant& brief, const Variant& recorded);

}  // namespace gpuharness::analysis
