#pragma once

#include <cstddef>
#include <string>
#include <variant>
#include <vector>

#include "common/os/text.hpp"

/// Groups the tests that gtest_discover_tests registers, one for each case, into batches. A batch
/// is one CTest test that runs several cases in one process.
namespace gpuharness::ctest {

/// A test as discovery registered it.
struct DiscoveredTest {
  std::string name;
  os::Strings command;
  os::Strings properties;   ///< Names and values in turn.
  bool is_selected = true;  ///< Whether ctest's -R and -E let a test of this name run.
};

/// ctest applies -R and -E to a batch's name, although the user has chosen cases with them. An
/// anchored pattern may fit the cases and not the usual name, or the reverse. The batch then takes
/// the name of one case, which ctest treats as the user meant. Only CMake can match those patterns,
/// so the name is given for both outcomes.
struct BatchName {
  std::string usual;  ///< It is FIRST..LAST, or the test's name in a batch of one case.
  std::string if_usual_is_selected;
  std::string if_usual_is_not_selected;
};

/// Says what becomes of the CTest properties of a batch's cases. Any other applies to the batch.
struct PropertyRules {
  /// The batch's TIMEOUT is this many times that of a case. Each case still keeps its own.
  std::size_t timeout_multiple = 0;
  os::Strings refused;  ///< Turning one of these on is an error.
  os::Strings dropped;
};

struct Batch {
  BatchName name;
  os::Strings command;     ///< It runs only the selected cases, if any is selected.
  os::Strings properties;  ///< These are the first case's. Discovery gives every case the same.
  PropertyRules rules;
  os::Strings tests;  ///< The names of the tests that the batch replaces, selected or not.
};

/// What is registered with CTest: a batch, or a test that cannot be in one.
using Entry = std::variant<Batch, DiscoveredTest>;

struct BatchOptions {
  std::size_t size = 1;      ///< The most cases in one batch.
  bool has_include = false;  ///< Whether ctest was given -R.
};

/// The selection narrows a batch, but never splits or removes one. The entries therefore have the
/// same numbers in every run, which `ctest --rerun-failed` relies on.
std::vector<Entry> form_batches(const std::vector<DiscoveredTest>& tests,
                                const BatchOptions& options);

}  // namespace gpuharness::ctest
