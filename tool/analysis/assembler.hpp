#pragma once

#include <functional>
#include <map>
#include <string>

#include "tool/analysis/loop_picker.hpp"

namespace gpuharness::analysis {

/// Turns a journal into scopes, oldest first. Memory is bounded by the scopes still open.
class Assembler {
 public:
  using Receiver = std::function<void(journal::Scope&&)>;

  Assembler(os::Fd journal, journal::Limits limits)
      : reader_(std::move(journal)), limits_(std::move(limits)) {}

  /// Reads what is new and hands over the scopes that have ended. Returns whether it stopped at
  /// `most_new_chunks`, with more to come.
  bool poll(const Receiver& receive,
            std::uint64_t most_new_chunks = journal::JournalReader::all_chunks);

  /// The writer is gone: hands over the rest, ended or not.
  void finish(const Receiver& receive);

  const journal::Names& names() const { return names_; }

 private:
  void accept(const journal::RawRecord& record);
  void hand_over_through(journal::ScopeId last, const Receiver& receive);
  void settle_memory(journal::Scope& scope);
  void add_kernel_facts(journal::Scope& scope) const;
  void add_losses(journal::Scope& scope);

  journal::JournalReader reader_;
  journal::Limits limits_;
  journal::Names names_;
  std::map<journal::ScopeId, journal::Scope> open_;
  LoopPicker loops_;
  journal::MemoryLedger::Allocations held_by_set_up_;
  journal::ScopeId ended_ = 0;
  journal::ScopeId handed_over_ = 0;
  std::vector<journal::Notice> lasting_;
  std::uint64_t lost_ = 0;
  std::uint64_t torn_ = 0;
};

}  // namespace gpuharness::analysis
