#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <string>
#include <vector>

#include "common/capsule/capsule.hpp"

/// Says where a capsule's memory goes in the process that runs it.
namespace gpuharness::capsule {

struct AddressRange {
  std::uint64_t start = 0;
  std::uint64_t end = 0;

  std::uint64_t bytes() const { return end - start; }
  bool operator==(const AddressRange&) const = default;
};

/// The fewest ranges that hold every allocation and the `margin` bytes behind it, and that begin
/// and end at multiples of `alignment`. They are sorted.
std::vector<AddressRange> covering_ranges(const std::vector<Region>& regions,
                                          std::uint64_t alignment, std::uint64_t margin = 0);

/// Allocations keep their addresses, but the CUDA driver decides where a module's variables and
/// functions lie. This rewrites the pointers to those.
class AddressMoves {
 public:
  /// The address just past the end moves too, unless another move begins there.
  void add(std::uint64_t from, std::uint64_t to, std::uint64_t bytes);

  /// Compares a variable's `recorded` content with what the driver has `loaded` in this process.
  /// Where both hold an address, the driver has put it there, as it does in a table of virtual
  /// functions, and that address has moved. Call it once all variables have been added.
  /// `allocations` are sorted ranges whose addresses stay.
  void add_loaded_addresses(std::string_view recorded, std::string_view loaded,
                            const std::vector<AddressRange>& allocations);

  AddressMoves reversed() const;

  /// Rewrites the aligned words in `bytes`, which lie at `address`.
  void apply(std::string& bytes, std::uint64_t address) const;

 private:
  struct Move {
    std::uint64_t to = 0;
    std::uint64_t bytes = 0;
  };

  /// Gives 0 if the address does not move.
  std::uint64_t destination_of(std::uint64_t address) const;

  std::map<std::uint64_t, Move> by_origin_;
};

/// Calls `visit(offset, word)` for each aligned word of `bytes`, which lie at `address`, that may
/// be an address.
void for_each_address_in(std::string_view bytes, std::uint64_t address, const auto& visit) {
  std::uint64_t word = 0;
  for (auto at = -address % sizeof word; at + sizeof word <= bytes.size(); at += sizeof word) {
    std::memcpy(&word, bytes.data() + at, sizeof word);
    if (may_be_address(word)) visit(at, word);
  }
}

}  // namespace gpuharness::capsule
