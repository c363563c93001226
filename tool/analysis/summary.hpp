#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/journal/scope.hpp"
#include "tool/analysis/capture_state.hpp"
#include "tool/analysis/kernel_metrics.hpp"
#include "tool/analysis/totals.hpp"

/// Condenses the records of a scope into the totals and the tables of its result.
namespace gpuharness::analysis {

/// The calls of one CUDA API function in one attempt.
struct ApiRow {
  std::string name;
  std::uint64_t count = 0;
  std::uint64_t total_ns = 0;
  std::uint64_t max_ns = 0;
};

/// One launch, as it is listed under a failure.
struct LaunchNote {
  std::uint64_t number = 0;
  std::string kernel;
  journal::Dim3 grid{};
  journal::Dim3 block{};
  std::uint32_t stream = 0;
  bool refused = false;     ///< The CUDA driver returned an error and ran nothing.
  journal::Dim3 cluster{};  ///< The size of a cluster in blocks, or zeros.
  std::string file;         ///< The user's call on the host. Only a case that went wrong has it.
  std::uint32_t line = 0;
  /// "FILE:LINE" in the case's own file, if the call is in another.
  std::string called_from;
  journal::TextId stack = 0;  ///< The host stack that gives those places. It is not stored.
};

/// Whether a CUDA API function is an explicit wait, such as cudaStreamSynchronize.
bool is_synchronisation(std::string_view call_name);

Totals totals(const journal::Scope& scope, const journal::Names& names);

/// Both tables put the row with the longest total time first.
std::vector<KernelRow> kernel_table(const journal::Scope& scope, const journal::Names& names);
std::vector<ApiRow> api_table(const journal::Scope& scope, const journal::Names& names);

/// The last `count` launches before the scope's first failed assertion, or before its end if none
/// failed. The oldest comes first.
std::vector<LaunchNote> last_launches(const journal::Scope& scope, const journal::Names& names,
                                      std::size_t count);

}  // namespace gpuharness::analysis
