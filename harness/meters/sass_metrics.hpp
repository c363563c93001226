#pragma once

#include <map>
#include <memory>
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

/// When CUPTI patches a kernel so that it counts.
enum class Patching {
  /// That launch waits for the device. A kernel then faults if it calls a function that has code of
  /// its own, as with -G or -rdc, and that another kernel has called before.
  at_first_launch,
  /// A kernel that the driver loads later is not counted.
  all_loaded_now,
};

/// CUPTI's counts for each instruction. The functions throw as those of ProfilerApi do.
class SassMetrics {
 public:
  explicit SassMetrics(const capture::Cupti& cupti) : api_(cupti) {}

  /// Gives 0 if CUPTI cannot tell.
  static std::uint32_t cubin_id(const capture::Cupti& cupti, std::string_view cubin);

  void enable(CUcontext context, CUdevice device, Patching patching);

  /// The counts that have not been taken are lost.
  void disable(CUcontext context);

  /// Gives the counts of the functions that have been launched since the last call.
  std::vector<InstructionCounts> take(CUcontext context, CUdevice device);

 private:
  using Member = std::uint64_t journal::Counts::*;
  struct Buffers;

  void configure(CUdevice device);

  ProfilerApi api_;
  std::map<CUdevice, std::map<std::uint64_t, Member>> members_by_metric_;
  /// One case of CUB's kernels fills tens of megabytes, which are slow to get anew from the system.
  std::shared_ptr<Buffers> buffers_;
};

}  // namespace gpuharness::meters
