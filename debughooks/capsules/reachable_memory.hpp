#pragma once

#include <deque>
#include <string>
#include <vector>

#include "common/capsule/capsule.hpp"

/// Finds the memory that a launch can reach, as a conservative garbage collector would: any word
/// that holds the address of an allocation is taken for a pointer. That needs no types.
namespace gpuharness::debughooks {

/// What lies at an address.
struct Pointee {
  enum class Kind {
    nothing,     ///< The word is not an address in this process.
    memory,      ///< A capsule can hold it.
    host,        ///< It is host memory that is neither pinned nor managed.
    peer,        ///< It is another GPU's.
    unreported,  ///< The address is reserved, but CUDA reports no allocation there.
  };

  Kind kind = Kind::nothing;
  capsule::Region region;  ///< Describes `memory`, without its content.
  std::uint64_t bytes = 0;
  /// Mappings of virtual memory that touch this one in its reservation. A buffer may span them.
  std::vector<std::uint64_t> neighbours;
};

class AddressSpace {
 public:
  virtual Pointee at(std::uint64_t address) = 0;
  /// Gives nothing if the memory cannot be read.
  virtual std::string read(std::uint64_t address, std::uint64_t bytes) = 0;

 protected:
  ~AddressSpace() = default;
};

struct ArgumentBytes {
  std::string label;  ///< Such as "argument 2 (rows)".
  std::string_view bytes;
  bool is_pointer = false;
};

struct ReachableMemory {
  std::vector<capsule::Region> regions;
  std::vector<std::string> omissions;
  std::deque<std::string> contents;  ///< The regions refer to these.
};

/// `room` is the most bytes that may be taken. Throws std::runtime_error, which names the cause, if
/// a capsule cannot hold what the launch reaches.
ReachableMemory reachable_memory(const std::vector<ArgumentBytes>& arguments,
                                 const std::vector<Pointee>& variables, AddressSpace& space,
                                 std::uint64_t room);

}  // namespace gpuharness::debughooks
