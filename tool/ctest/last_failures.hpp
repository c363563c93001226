#pragma once

#include <vector>

#include "tool/ctest/batches.hpp"

/// Works out what the numbers in CTest's record of the last failures stand for. Batches change the
/// numbers of tests, and CTest does not check the names when it reruns them.
namespace gpuharness::ctest {

/// Says in which list of tests the failures have their numbers.
enum class Numbering { of_cases, of_batches, of_either };

Numbering numbering_of(const std::vector<LastFailure>& failures, const Survey& survey,
                       const std::vector<Entry>& entries, const RunFacts& facts);

/// Returns whether each failure has a name that one of `batches` may take, or else is a test that
/// none of them replaces.
bool are_named_in(const std::vector<LastFailure>& failures, const std::vector<Batch>& batches,
                  const Survey& survey);

}  // namespace gpuharness::ctest
