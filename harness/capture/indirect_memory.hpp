#pragma once

#include "harness/capture/attribution.hpp"
#include "harness/capture/cupti_library.hpp"
#include "harness/capture/sink.hpp"
#include "harness/intercept/entry_points.hpp"
#include "harness/intercept/graph_memory.hpp"
#include "harness/intercept/physical_memory.hpp"

namespace gpuharness::capture {

/// Records the memory of cuMemCreate, graphs and arrays from the API calls, in place of CUPTI's
/// records. For the first, CUPTI reports mappings, so it misses a handle that is never released.
/// For the second, it misses most allocations. For the third, it ignores layers and some formats.
class IndirectMemory {
 public:
  IndirectMemory(const Cupti& cupti, Sink& sink, Attribution& attribution)
      : cupti_(cupti), sink_(sink), attribution_(attribution) {}

  /// Call it as a driver call begins, before CUPTI can deliver a record for it.
  void before_call(intercept::Role role, const CUpti_CallbackData& call);

  /// Call it when a driver call has succeeded. Returns whether the call allocated memory.
  bool after_call(intercept::Role role, const CUpti_CallbackData& call);

 private:
  bool after_graph_launch(const CUpti_CallbackData& call);
  void record_allocation(std::uint64_t address, std::uint64_t bytes,
                         const CUpti_CallbackData& call);
  bool after_array_call(intercept::Role role, const CUpti_CallbackData& call);
  void record_release(std::uint64_t address, const CUpti_CallbackData& call);

  const Cupti& cupti_;
  Sink& sink_;
  Attribution& attribution_;
  intercept::PhysicalMemory physical_;
  intercept::GraphMemory graphs_;
};

}  // namespace gpuharness::capture
