#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "debughooks/launch_buffers.hpp"

namespace gpuharness::debughooks {

struct WatchedRange {
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;
};

/// Selects the numbers of one run in each element of an array, if their bits under `mask` lie
/// between `low` and `high`.
struct BitSearch {
  FloatRun run;
  std::uint64_t stride = 0;
  std::uint64_t mask = 0;
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  bool accepts(std::uint64_t bits) const { return (bits & mask) >= low && (bits & mask) <= high; }
};

/// The offsets of the first and last number that a search has found.
struct FoundSpan {
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  bool operator==(const FoundSpan&) const = default;
};

/// Copies of some ranges of device memory from before and after a launch, and what can be asked
/// about them. The ranges are named by their indices.
class MemoryImages {
 public:
  virtual ~MemoryImages() = default;

  /// These return whether the copies could be made. The device must be idle.
  virtual bool take_before(const std::vector<WatchedRange>& ranges) = 0;
  virtual bool take_after() = 0;

  /// Gives the address_independent_digest() of a range after the launch, unless it is unchanged.
  virtual std::optional<std::uint64_t> digest_if_changed(std::size_t range,
                                                         const Blocks& blocks) = 0;

  /// Finds the numbers that the launch has changed into ones that `search` accepts.
  virtual std::optional<FoundSpan> find_new(std::size_t range, const BitSearch& search) = 0;

  /// The bytes must lie inside the range. The result is empty if they cannot be read.
  virtual std::string read_before(std::size_t range, std::uint64_t offset, std::uint64_t bytes) = 0;
  virtual std::string read_after(std::size_t range, std::uint64_t offset, std::uint64_t bytes) = 0;

  /// Whether a question since take_before() has gone unanswered, as if nothing had been found.
  virtual bool has_failed() const { return false; }
};

/// Keeps the copies on the host. That works with any driver, but is slow for large buffers.
class HostImages final : public MemoryImages {
 public:
  explicit HostImages(MemoryReader read) : read_(std::move(read)) {}

  bool take_before(const std::vector<WatchedRange>& ranges) override;
  bool take_after() override { return take(after_); }
  std::optional<std::uint64_t> digest_if_changed(std::size_t range, const Blocks& blocks) override;
  std::optional<FoundSpan> find_new(std::size_t range, const BitSearch& search) override;
  std::string read_before(std::size_t range, std::uint64_t offset, std::uint64_t bytes) override {
    return before_[range].substr(offset, bytes);
  }
  std::string read_after(std::size_t range, std::uint64_t offset, std::uint64_t bytes) override {
    return after_[range].substr(offset, bytes);
  }

 private:
  bool take(os::Strings& images) const;

  MemoryReader read_;
  std::vector<WatchedRange> ranges_;
  os::Strings before_;
  os::Strings after_;
};

/// Searches the whole elements of `after`. It passes over the numbers that are the same in
/// `before`, which may be empty.
std::optional<FoundSpan> find_new_bits(std::string_view before, std::string_view after,
                                       const BitSearch& search);

/// What a digest adds to a pointer into `block`, to make it say which allocation and offset it
/// points to.
std::uint64_t pointer_shift(const Blocks::value_type& block);

/// Hashes a buffer's content. Addresses differ from run to run, so pointers into `blocks` are
/// shifted first. The kernel `compare` in scan_kernels.hpp computes the same.
std::uint64_t address_independent_digest(std::string_view content, const Blocks& blocks);

}  // namespace gpuharness::debughooks
