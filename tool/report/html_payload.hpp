#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "tool/results/compact_attempt.hpp"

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
    bool trace_did_not_fit = false;  ///< This takes the place of `why_no_trace`.

    /// Gives an empty text if the trace is in the page, or the result names none.
    std::string missing_trace_note() const;
  };

  using Attempts = std::vector<const results::CompactAttempt*>;

  /// Writes a script element for each block. Traces are taken in the order of `attempts`, as far as
  /// they fit into `trace_budget` bytes. `write` must outlive the payload.
  Payload(const Attempts& attempts, std::uint64_t trace_budget, const os::TextSink& write);

  const Entry& of(const results::CompactAttempt& attempt) const { return entries_.at(&attempt); }

  /// Writes a block of its own for a text that belongs to no attempt.
  Location add_block(std::string_view text);

  /// Names each file that could not be read, and says how many traces did not fit.
  os::Strings problems() const;

 private:
  /// A shared block holds the details and the small traces of several attempts, which compress well
  /// together. A large trace has a block of its own.
  struct Block {
    std::size_t number = 0;
    Attempts attempts;
    bool is_single_trace = false;
    std::string gzipped;
    os::Strings why_no_lines;  ///< A message for each attempt whose line counts cannot be read.
  };

  void plan_trace(const results::CompactAttempt& attempt, std::size_t shared_block,
                  std::uint64_t& trace_budget, std::vector<Block>& blocks);
  void fill_block(Block& block);
  void write_block(std::size_t number, std::string_view gzipped) const;

  const os::TextSink& write_;
  std::unordered_map<const results::CompactAttempt*, Entry> entries_;
  std::size_t block_count_ = 0;
  os::Strings why_no_lines_;
};

}  // namespace gpuharness::report
