#pragma once

#include <map>
#include <set>

#include "debughooks/values/device_steps.hpp"

namespace gpuharness::debughooks {

/// Makes the program's __device__ and __managed__ variables known to the tracker of allocations.
/// The CUDA runtime looks a variable up only when the host first names it, which may be after the
/// kernel that wrote it. So the `wanted` ones are looked for in the module of each new kernel.
class DeviceVariables : public StepObserver {
 public:
  struct Variable {
    std::string symbol;
    std::uint64_t address = 0;  ///< It is 0 once two variables have turned out to share the symbol.
  };

  DeviceVariables(intercept::AllocationTracker& allocations, os::Strings wanted)
      : allocations_(allocations), wanted_(std::move(wanted)) {}

  /// Gives null if no variable with that ordinal is known yet.
  const Variable* find(std::uint64_t ordinal) const;

  void before(const Step& step) override;
  void note_variable(const intercept::FoundVariable& found) override;
  void finish(trace::Report& report) override;

 private:
  intercept::AllocationTracker& allocations_;
  os::Strings wanted_;
  std::set<CUfunction> kernels_;
  std::map<std::uint64_t, Variable> by_ordinal_;
};

}  // namespace gpuharness::debughooks
