#pragma once

#include <optional>
#include <string>

#include "tool/results/result.hpp"

namespace gpuharness::results {

/// The name of an attempt's folder: TIME-JOB-PROCESS-SCOPE, followed by -rRANK and -sSHARD if the
/// run was split. The name alone identifies the run, so old runs can be skipped without reading
/// a file.
struct AttemptName {
  std::string time;     ///< When the attempt started, in UTC and in a form that sorts as text.
  std::string job;      ///< The job_hash() of the run. It is empty for a result that has no job.
  std::string process;  ///< The RunInfo::id of the test process.
  std::string rank_and_shard;  ///< Equal for the same part of a split run, and otherwise empty.

  static std::string compose(const Result& result, journal::ScopeId scope);

  /// Gives nothing for a name that gpuharness did not compose.
  static std::optional<AttemptName> parse(const std::string& name);
};

/// Eight hexadecimal digits that stand for Origin::job, which may be any text, in a folder's name.
std::string job_hash(const std::string& job);

}  // namespace gpuharness::results
