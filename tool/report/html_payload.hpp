#pragma once

#include <map>
#include <vector>

#include "tool/results/store.hpp"

namespace gpuharness::report {

/// The results and traces inside a page. They are packed into gzipped blocks, which the page
/// unpacks only when a case is opened, so its size hardly slows the opening.
class Payload {
 public:
  /// Where something is: a range of a block's unpacked bytes. No size means the whole block.
  struct Place {
    std::size_t block = 0;
    std::size_t offset = 0;
    std::size_t size = 0;
  };

  struct Entry {
    Place details;
    std::optional<Place> trace;
    std::string no_trace;  ///< Why there is none, if the result names one.
  };

  /// Traces are taken in the order given, for as long as they fit into `trace_budget` bytes.
  Payload(const std::vector<const results::Attempt*>& attempts, std::uint64_t trace_budget);

  const Entry& of(const results::Attempt& attempt) const { return entries_.at(&attempt); }
  /// Damaged traces, and how many did not fit.
  os::Strings problems() const;
  /// Appends the blocks to a page, and frees them.
  void move_into(std::string& page);

 private:
  struct Block {
    std::vector<const results::Attempt*> attempts;
    bool is_one_trace = false;
    std::string packed;
  };

  void plan(const std::vector<const results::Attempt*>& attempts, std::uint64_t trace_budget);
  void fill(std::size_t index);

  std::map<const results::Attempt*, Entry> entries_;
  std::vector<Block> blocks_;
};

}  // namespace gpuharness::report
