#pragma once

#include <cuda.h>

#include <array>
#include <memory>

#include "debughooks/snapshots/memory_images.hpp"
#include "harness/intercept/driver.hpp"

namespace gpuharness::debughooks {

/// Keeps the copies in device memory and examines them there, so that only the answers cross the
/// bus. Its kernels read nothing but its own memory, on a stream of its own. What it allocates goes
/// with its context. Use it only while that context is current and InternalCalls are active.
class DeviceImages final : public MemoryImages {
 public:
  /// Gives null if the kernels cannot run in the current context, as without a PTX compiler.
  static std::unique_ptr<DeviceImages> create();

  bool take_before(const std::vector<WatchedRange>& ranges) override;
  bool take_after() override { return take(image_bytes_); }
  std::optional<std::uint64_t> digest_if_changed(std::size_t range, const Blocks& blocks) override;
  std::optional<FoundSpan> find_new(std::size_t range, const BitSearch& search) override;
  std::string read_before(std::size_t range, std::uint64_t offset, std::uint64_t bytes) override;
  std::string read_after(std::size_t range, std::uint64_t offset, std::uint64_t bytes) override {
    return read_before(range, image_bytes_ + offset, bytes);  // The second image follows the first.
  }
  bool has_failed() const override { return has_failed_; }

  /// Says that the blocks are no longer those of the last digest.
  void forget_blocks() { block_count_.reset(); }

 private:
  struct Scratch {
    CUdeviceptr address = 0;
    std::uint64_t bytes = 0;
  };
  using KernelResult = std::array<std::uint64_t, 33>;

  template <class... Args>
  bool succeeds(const char* function, Args... args) const {
    return driver_.call(function, args...) == CUDA_SUCCESS;
  }
  bool reserve(Scratch& scratch, std::uint64_t bytes);
  bool take(std::uint64_t image_offset);
  bool download(void* to, CUdeviceptr from, std::uint64_t bytes);
  std::uint64_t upload_blocks(const Blocks& blocks);
  KernelResult run(CUfunction kernel, std::size_t range, std::uint64_t items,
                   std::vector<std::uint64_t> parameters);
  bool agrees_with_host();

  const intercept::Driver& driver_ = intercept::Driver::installed();
  CUstream stream_ = nullptr;
  CUfunction compare_ = nullptr;
  CUfunction find_new_ = nullptr;
  Scratch result_;
  Scratch block_table_;
  std::optional<std::uint64_t> block_count_;
  Scratch images_;  ///< All ranges before the launch, and from `image_bytes_` on all after it.
  std::uint64_t image_bytes_ = 0;
  std::vector<WatchedRange> ranges_;
  std::vector<std::uint64_t> offsets_;  ///< Of each range in an image.
  bool has_failed_ = false;
};

}  // namespace gpuharness::debughooks
