#pragma once

#include <functional>
#include <map>
#include <string>

#include "tool/analysis/loop_picker.hpp"

namespace gpuharness::trace {

/// Turns a journal into scopes, oldest first. Memory is bounded by the scopes still open.
class Assembler {
 public:
  using Receiver = std::function<void(Scope&&)>;

  Assembler(os::Fd journal, Limits limits)
      : reader_(std::move(journal)), limits_(std::move(limits)) {}

  /// Reads what is new and hands over the scopes that have ended. Returns whether it stopped at
  /// `most_new_chunks`, with more to come.
  bool poll(const Receiver& receive, std::uint64_t most_new_chunks = JournalReader::all_chunks);

  /// The writer is gone: hands over the rest, ended or not.
  void finish(const Receiver& receive);

  const Names& names() const { return names_; }

 private:
  void accept(const RawRecord& record);
  void hand_over_through(ScopeId last, const Receiver& receive);
  void settle_memory(Scope& scope);
  void add_kernel_facts(Scope& scope) const;
  void add_losses(Scope& scope);

  JournalReader reader_;
  Limits limits_;
  Names names_;
  std::map<ScopeId, Scope> open_;
  LoopPicker loops_;
  MemoryLedger::Allocations held_by_set_up_;
  ScopeId ended_ = 0;
  ScopeId handed_over_ = 0;
  std::vector<Notice> lasting_;
  std::uint64_t lost_ = 0;
  std::uint64_t torn_ = 0;
};

}  // namespace gpuharness::trace
