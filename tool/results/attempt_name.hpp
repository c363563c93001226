#pragma once

#include <optional>
#include <string>

#include "tool/results/result.hpp"

namespace gpuharness::results {

/// The name of an attempt's folder: TIME-JOB-PROCESS-SCOPE, and then -rRANK and -sSHARD if there
/// are any. Runs can so be told apart and pruned without reading a file.
struct AttemptName {
  std::string time;  ///< In UTC; it sorts as text.
  std::string job;   ///< A hash of Origin::job. Empty for a result that has none.
  std::string part;

  static std::string compose(const Result& result, journal::ScopeId scope);
  /// Nothing for a name that gpuharness did not give.
  static std::optional<AttemptName> parse(const std::string& name);
};

std::string job_hash(const std::string& job);

}  // namespace gpuharness::results
