#pragma once

#include <set>

#include "harness/intercept/pool_listener.hpp"
#include "harness/shake/pools/pool_layout.hpp"
#include "harness/shake/shaker.hpp"

namespace gpuharness::shake {

/// Treats each buffer of a pool that the program has described to NVTX as an allocation. It counts
/// for peak memory and leaks, and `memory` poisons it. Under `bounds`, all memory of the pool that
/// is in no buffer holds the pattern.
///
/// An annotation names no stream, so memory is filled only after a wait for the whole device.
class AnnotatedPools final : public intercept::Interceptor,
                             public intercept::PoolListener,
                             public CheckedMemory {
 public:
  explicit AnnotatedPools(Shaker& shaker) : Interceptor(0), shaker_(shaker) {}

  std::uint64_t add_pool(std::uint64_t address, std::uint64_t bytes) override;
  void remove_pool(std::uint64_t pool) override;
  void reset_pool(std::uint64_t pool) override;
  void add_buffer(std::uint64_t pool, std::uint64_t address, std::uint64_t bytes) override;
  void resize_buffer(std::uint64_t address, std::uint64_t bytes) override;
  void remove_buffer(std::uint64_t address) override;

  void end_case() override;
  void note_case_is_idle() override;

  void add_forbidden_ranges(std::vector<AddressRange>& ranges) override;
  std::optional<Extent> missed_at(std::uint64_t address) override;

 private:
  struct Pool {
    PoolLayout layout;
    CUcontext context = nullptr;
    std::uint64_t context_id = 0;
    /// The host may keep its free lists in any other kind, so only device memory is filled when it
    /// is not in use.
    bool is_device_memory = false;
    bool has_pattern = false;
    std::set<std::uint64_t> freed_in_case;  ///< Where each range that was freed begins.
  };

  Pool* pool_with_buffer(std::uint64_t address);
  bool may_fill(Pool& pool);
  void fill(AddressRange range, std::uint8_t value);
  void check(Pool& pool, AddressRange unused);
  void check_around(Pool& pool, AddressRange range);
  void check_all(Pool& pool);
  void take_into_use(Pool& pool, AddressRange range);
  void take_out_of_use(Pool& pool, AddressRange range);
  void free_buffer(Pool& pool, std::uint64_t address);
  void record(std::uint64_t address, std::uint64_t bytes, journal::MemoryChange change);

  Shaker& shaker_;
  std::mutex mutex_;
  std::map<std::uint64_t, Pool> pools_;
  std::uint64_t last_pool_ = 0;
  std::uint32_t last_correlation_ = 1U << 31;  ///< AllocationStacks counts from 1.
  std::atomic<std::uint64_t> unfilled_{0};
};

}  // namespace gpuharness::shake
