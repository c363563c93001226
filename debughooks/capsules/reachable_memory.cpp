#include "debughooks/capsules/reachable_memory.hpp"

#include <map>
#include <set>
#include <stdexcept>

#include "common/capsule/addresses.hpp"
#include "common/capsule/region_label.hpp"

namespace gpuharness::debughooks {
namespace {

class MemoryWalk {
 public:
  MemoryWalk(AddressSpace& space, std::uint64_t room) : space_(space), room_(room) {}

  void add_variable(const Pointee& variable) { take(variable, "the kernel's module"); }

  void add_argument(const ArgumentBytes& argument) {
    capsule::for_each_address_in(argument.bytes, 0, [&](std::uint64_t offset, std::uint64_t word) {
      constexpr std::uint64_t alignment = 256;
      if (word % alignment != 0) neighbours_.insert(word / alignment * alignment + alignment);
      if (follow(word, argument.label, offset) == Pointee::Kind::host && argument.is_pointer) {
        throw std::runtime_error(
            argument.label + " is a host pointer, to memory that is neither pinned nor managed");
      }
    });
    // A packed struct may hold a pointer at any offset.
    for (std::uint64_t shift = 1; shift < sizeof shift; ++shift) {
      capsule::for_each_address_in(argument.bytes, shift, [&](auto /*offset*/, std::uint64_t word) {
        if (const Pointee pointee = space_.at(word); pointee.kind == Pointee::Kind::memory)
          take(pointee, argument.label);
      });
    }
  }

  ReachableMemory finish() {
    follow_nested_pointers();
    while (!neighbours_.empty()) {
      const Pointee beside = space_.at(neighbours_.extract(neighbours_.begin()).value());
      if (beside.kind != Pointee::Kind::memory || is_taken(beside.region.address)) continue;
      if (beside.bytes > std::min(room_, largest_neighbour)) {
        omit(beside.region.name + ", which lies just beside a pointer");
        continue;
      }
      take(beside, "its neighbour");
      follow_nested_pointers();
    }
    return std::move(found_);
  }

 private:
  /// A pointer to the start of one allocation may be meant as the end of the one before it, and one
  /// just before an allocation may be indexed from 1. That is seldom so, and is not worth a large
  /// capsule.
  static constexpr std::uint64_t largest_neighbour = 16 << 20;
  static constexpr std::size_t most_omissions = 5;

  bool is_taken(std::uint64_t address) const {
    const auto next = ends_by_start_.upper_bound(address);
    return next != ends_by_start_.begin() && address < std::prev(next)->second;
  }

  void omit(std::string text) {
    if (found_.omissions.size() < most_omissions) found_.omissions.push_back(std::move(text));
  }

  /// `word` lies `offset` bytes into `holder`.
  Pointee::Kind follow(std::uint64_t word, const std::string& holder, std::uint64_t offset) {
    if (!is_taken(word)) {
      Pointee pointee = space_.at(word);
      if (pointee.kind == Pointee::Kind::peer)
        throw std::runtime_error(holder + " points to memory of a peer GPU");
      if (pointee.kind != Pointee::Kind::memory) {
        // The end of a range lies just past its allocation.
        if (is_taken(word - 1)) return Pointee::Kind::memory;
        if (Pointee ended = space_.at(word - 1); ended.kind == Pointee::Kind::memory)
          pointee = std::move(ended);
      }
      if (pointee.kind != Pointee::Kind::memory) {
        note_omission(pointee.kind, holder, offset);
        return pointee.kind;
      }
      take(pointee, holder);
    }
    if (ends_by_start_.contains(word) && !is_taken(word - 1)) neighbours_.insert(word - 1);
    return Pointee::Kind::memory;
  }

  void note_omission(Pointee::Kind kind, const std::string& holder, std::uint64_t offset) {
    if (kind == Pointee::Kind::nothing || !holders_of_omissions_.emplace(kind, holder).second)
      return;
    omit("byte " + std::to_string(offset) + " of " + holder + " holds " +
         (kind == Pointee::Kind::host
              ? "a host pointer"
              : "what may be an address at which CUDA reports no allocation, as in freed memory, "
                "device code or the heap of a kernel's malloc"));
  }

  void take(const Pointee& first, const std::string& holder) {
    for (std::vector<Pointee> pending{first}; !pending.empty();) {
      Pointee pointee = std::move(pending.back());
      pending.pop_back();
      if (is_taken(pointee.region.address)) continue;
      store(pointee, holder);
      for (const std::uint64_t address : pointee.neighbours) {
        if (Pointee next = space_.at(address); next.kind == Pointee::Kind::memory)
          pending.push_back(std::move(next));
      }
    }
  }

  void store(const Pointee& pointee, const std::string& holder) {
    capsule::Region region = pointee.region;
    if (pointee.bytes > room_) {
      throw std::runtime_error(
          "it reaches more than the " + std::to_string(capsule::largest_content >> 20) +
          " MiB that a capsule holds: " + holder + " leads to " + region_label(region) + ", of " +
          std::to_string(pointee.bytes) + " bytes");
    }
    if (found_.regions.size() == capsule::most_regions) {
      throw std::runtime_error("it reaches more than the " + std::to_string(capsule::most_regions) +
                               " allocations that a capsule holds");
    }
    room_ -= pointee.bytes;
    region.content = found_.contents.emplace_back(space_.read(region.address, pointee.bytes));
    if (region.content.empty()) throw std::runtime_error(region_label(region) + " cannot be read");
    ends_by_start_[region.address] = region.end();
    found_.regions.push_back(std::move(region));
  }

  void follow_nested_pointers() {
    while (searched_ < found_.regions.size()) {
      const capsule::Region region = found_.regions[searched_++];
      const std::string holder = region_label(region);
      capsule::for_each_address_in(
          region.content, region.address,
          [&](std::uint64_t offset, std::uint64_t word) { follow(word, holder, offset); });
    }
  }

  AddressSpace& space_;
  std::uint64_t room_;
  ReachableMemory found_;
  std::size_t searched_ = 0;
  std::map<std::uint64_t, std::uint64_t> ends_by_start_;
  std::set<std::uint64_t> neighbours_;  ///< Addresses just beside those that are pointed to.
  std::set<std::pair<Pointee::Kind, std::string>> holders_of_omissions_;
};

}  // namespace

ReachableMemory reachable_memory(const std::vector<ArgumentBytes>& arguments,
                                 const std::vector<Pointee>& variables, AddressSpace& space,
                                 std::uint64_t room) {
  MemoryWalk walk(space, room);
  for (const Pointee& variable : variables) walk.add_variable(variable);
  for (const ArgumentBytes& argument : arguments) walk.add_argument(argument);
  return walk.finish();
}

}  // namespace gpuharness::debughooks
