#pragma once

#include <functional>
#include <map>
#include <string>

#include "tool/analysis/loop_picker.hpp"

namespace gpuharness::analysis {

/// Reads the journal of a test process, sorts its records into scopes, and delivers each finished
/// scope, oldest first. It holds only the scopes that are still open, so its memory does not grow
/// with the number of cases.
class Assembler {
 public:
  using Receiver = std::function<void(journal::Scope&&)>;

  Assembler(os::Fd journal, journal::Limits limits)
      : reader_(std::move(journal)), limits_(std::move(limits)) {}

  /// Reads the records that are new and delivers the scopes that have ended. Returns true if it
  /// stopped at `most_new_chunks` and the journal holds more.
  bool poll(const Receiver& receive,
            std::uint64_t most_new_chunks = journal::JournalReader::all_chunks);

  /// Delivers every remaining scope, ended or not. Call it once the test process is gone.
  void finish(const Receiver& receive);

  const journal::Names& names() const { return names_; }

  /// Reads what is new in the journal of a child process, as one scope whatever the child called
  /// it.
  journal::Scope read_child(journal::JournalReader& child);

 private:
  void add_record(const journal::RawRecord& record);
  void deliver_through(journal::ScopeId last, const Receiver& receive);

  // These complete a scope with what is known only from outside it.
  void complete_memory_ledger(journal::Scope& scope);
  void correct_local_memory(journal::Scope& scope) const;
  void separate_fault_of_earlier_work(journal::Scope& scope);
  void add_lasting_notices(journal::Scope& scope);
  void add_journal_gaps(journal::Scope& scope);

  journal::JournalReader reader_;
  journal::Limits limits_;
  journal::Names names_;
  std::map<journal::ScopeId, journal::Scope> open_scopes_;
  LoopPicker loop_picker_;
  journal::ScopeId last_ended_ = 0;
  journal::ScopeId last_delivered_ = 0;

  /// What was still allocated at the end of the latest scope of a benchmark program.
  journal::MemoryLedger::Allocations benchmark_allocations_;
  /// The latest test whose work went on running after it had ended.
  struct TestLeftRunning {
    journal::ScopeId id = 0;
    journal::TextId name = 0;
    std::deque<journal::Launch> last_launches;
  } left_running_;
  /// Notices that apply to every later scope too, such as that CUPTI could not be loaded.
  std::vector<journal::Notice> lasting_notices_;
  std::uint64_t reported_lost_records_ = 0;
  std::uint64_t reported_torn_chunks_ = 0;
};

}  // namespace gpuharness::analysis
