#pragma once

#include <vector>

#include "debughooks/values/device_variables.hpp"
#include "debughooks/values/program_memory.hpp"
#include "debughooks/values/store_sites.hpp"
#include "harness/intercept/call_stacks.hpp"

namespace gpuharness::debughooks {

/// Answers a trace::Watch. While the watched allocation lives, it waits for the device at each step
/// and reads the watched bytes before and after it. That finds the launch however the bytes were
/// written. The Sanitizer API adds the instruction and thread, and the stores that changed nothing.
class ElementWatch : public StepObserver {
 public:
  /// The windows of the report hold at most `byte_limit` bytes together.
  ElementWatch(const ProgramMemory& memory, const DeviceVariables& variables,
               const trace::Watch& request, std::uint64_t byte_limit);

  void before(const Step& step) override;
  void after(const Step& step) override;
  void before_release(std::uint64_t address) override;
  void finish(trace::Report& report) override;

 private:
  struct Download {
    std::uint64_t step;
    std::uint64_t allocation;
    values::Region from;  ///< Its start is an offset in the allocation.
    values::Region to;
  };

  std::uint64_t address() const { return base_ + request_.place.offset; }
  bool is_watching() const { return base_ != 0 && !report_.is_complete; }
  bool sees_stores_in(const Step& step) const;
  /// Reads the watched bytes, and returns whether they have changed.
  bool has_changed();
  trace::Write& begin_write(trace::Write::Kind kind, std::uint64_t step);
  std::string read_surroundings() const;

  void begin_if_watched(std::uint64_t address, std::uint64_t step);
  void after_copy(const Step& step);
  void after_launch(const Step& step);
  void find_source(trace::Write& write, std::uint64_t address) const;
  void begin_inspection(const intercept::LaunchCall& call);
  void complete();

  ProgramMemory memory_;
  const DeviceVariables& variables_;
  trace::Watch request_;
  std::uint64_t window_bytes_;
  trace::WatchReport report_;
  std::uint64_t base_ = 0;  ///< The allocation's address, while it lives.
  std::vector<Download> downloads_;
  intercept::CallStacks stacks_;
  instrument::StoreWatch* stores_ = nullptr;
  StoreSites sites_;
};

}  // namespace gpuharness::debughooks
