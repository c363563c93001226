#pragma once

#include <map>
#include <optional>
#include <vector>

#include "tool/results/store.hpp"

namespace gpuharness::report {

/// The results and traces inside a page. They are stored in gzipped blocks, and the page unpacks a
/// block only when one of its cases is opened, so that a large page still opens quickly.
class Payload {
 public:
  /// A range of a block's unpacked bytes. A size of 0 means the whole block.
  struct Location {
    std::size_t block = 0;
    std::size_t offset = 0;
    std::size_t size = 0;
  };

  struct Entry {
    Location details;  ///< The attempt's result, with the commands that replay it.
    std::optional<Location> trace;
    /// It is set if the result names a trace that is not in the page. `trace` is then meaningless.
    std::string why_no_trace;
    std::string why_no_lines;  ///< It is set if the line counts cannot be read.
  };

  /// Traces are taken in the order of `attempts`, as far as they fit into `trace_budget` bytes.
  Payload(const std::vector<const results::Attempt*>& attempts, std::uint64_t trace_budget);

  const Entry& of(const results::Attempt& attempt) const { return entries_.at(&attempt); }

  /// Adds a block of its own for a text that belongs to no attempt.
  Location add_block(std::string_view text);

  /// Names each file that could not be read, and says how many traces did not fit.
  os::Strings problems() const;

  /// An upper bound on what move_elements_into() appends.
  std::size_t element_bytes() const;

  /// Appends a script element for each block to `html`, and frees the blocks.
  void move_elements_into(std::string& html);

 private:
  /// A shared block holds the details and the small traces of several attempts, which compress well
  /// together. A large trace has a block of its own.
  struct Block {
    std::vector<const results::Attempt*> attempts;
    bool is_single_trace = false;
    std::string gzipped;
  };

  void plan_trace(const results::Attempt& attempt, std::size_t shared_block,
                  std::uint64_t& trace_budget);
  void fill_block(std::size_t index);

  std::map<const results::Attempt*, Entry> entries_;
  std::vector<Block> blocks_;
};

}  // namespace gpuharness::report
