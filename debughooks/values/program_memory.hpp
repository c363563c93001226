#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "debughooks/values/device_steps.hpp"

namespace gpuharness::debughooks {

/// Gives as many of the bytes as this process can read, which is none at a device address.
std::string read_if_readable(std::uint64_t address, std::uint64_t bytes);

/// The program's memory, for the observers of a replay's steps.
class ProgramMemory {
 public:
  ProgramMemory(intercept::ProcessState& process, intercept::AllocationTracker& allocations)
      : process_(process), allocations_(allocations) {}

  intercept::AllocationTracker& allocations() const { return allocations_; }

  trace::Place place_of(std::uint64_t address) const;

  /// Whether a copy brings data from the device to where the host can read it.
  bool is_download(const intercept::CopyCall& call) const;

  /// The source of a copy node of the graph that has just put `value` at `address`, if any has.
  std::optional<std::uint64_t> copied_by_graph(CUgraphExec graph, std::uint64_t address,
                                               const std::string& value) const;

  /// Waits for the device. Returns false if that failed, or would disturb the capture of a graph.
  bool wait() const;

  /// These go through the CUDA driver, and take any address. The device must be idle.
  static std::string read(std::uint64_t address, std::uint64_t bytes);
  static void write(std::uint64_t address, std::string_view bytes);

 private:
  bool is_plain_host_memory(std::uint64_t address) const;

  intercept::ProcessState& process_;
  intercept::AllocationTracker& allocations_;
};

}  // namespace gpuharness::debughooks
