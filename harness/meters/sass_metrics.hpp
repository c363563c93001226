#pragma once

#include <map>
#include <vector>

#include "common/journal/counts.hpp"
#include "harness/meters/profiler_api.hpp"

namespace gpuharness::meters {

/// What each instruction of one function has done.
struct InstructionCounts {
  std::uint32_t cubin = 0;  ///< As SassMetrics::cubin_id() gives it.
  std::string symbol;
  /// One for each instruction, in order. `hits` are the threads whose predicate let it take effect.
  std::vector<journal::Counts> instructions;
};

/// CUPTI's counts for each instruction. CUPTI patches a kernel at its first launch, which waits for
/// the device. The functions throw as those of ProfilerApi do.
class SassMetrics {
 public:
  explicit SassMetrics(const capture::Cupti& cupti) : api_(cupti) {}

  /// Gives 0 if CUPTI cannot tell.
  static std::uint32_t cubin_id(const capture::Cupti& cupti, std::string_view cubin);

  void enable(CUcontext context, CUdevice device);

  /// Gives the counts of the functions that have been launched since the last call.
  std::vector<InstructionCounts> take(CUcontext context, CUdevice device);

 private:
  using Member = std::uint64_t journal::Counts::*;

  void configure(CUdevice device);

  ProfilerApi api_;
  std::map<CUdevice, std::map<std::uint64_t, Member>> members_by_metric_;
};

}  // namespace gpuharness::meters
