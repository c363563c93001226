#pragma once

#include <atomic>
#include <mutex>
#include <string_view>
#include <vector>

#include "common/journal/scope.hpp"
#include "common/journal/writer.hpp"

namespace gpuharness::capture {

/// What was recorded while one call of gpuharness::capture() ran.
struct RegionRecords {
  /// The correlation id of the last call before the region. What older calls caused is left out.
  std::uint32_t after_call = 0;
  journal::Scope scope;
  journal::Names names;
};

/// Delivers CUPTI's records to the journal if profiling is on, and to every open region. With no
/// region open, it adds one relaxed load to the journal's own cost.
class Sink {
 public:
  explicit Sink(journal::Writer& journal) : journal_(journal) {}

  void deliver_to_journal() { to_journal_ = true; }
  void add_region(RegionRecords& region);
  void remove_region(RegionRecords& region);

  /// Stops delivering to regions without taking a lock, as a forked child must.
  void abandon_regions() { has_regions_ = false; }

  bool has_regions() const { return has_regions_.load(std::memory_order_relaxed); }
  bool delivers_to_journal() const { return to_journal_; }
  /// Only a forked child closes a journal that has been open.
  bool is_in_forked_child() const { return to_journal_ && !journal_.is_open(); }
  bool has_receiver() const { return (to_journal_ && journal_.is_open()) || has_regions(); }

  /// These do for every receiver what journal::Writer's functions of the same names do.
  journal::TextId intern(std::string_view text);
  journal::TextId intern(const char* text) {
    return intern(std::string_view(text != nullptr ? text : ""));
  }
  void enter_call(const journal::Call& call);
  void leave_call(std::uint64_t end, std::uint16_t result);

  template <class Record>
  void append(const Record& record) {
    append(record, journal_.scope());
  }

  template <class Record>
  void append(const Record& record, journal::ScopeId scope) {
    if (to_journal_) journal_.append_bytes(Record::tag, scope, &record, sizeof record);
    if (has_regions()) give_to_regions(record);
  }

 private:
  template <class Record>
  void give_to_regions(const Record& record) {
    std::uint32_t correlation = 0;
    if constexpr (requires { record.correlation; }) correlation = record.correlation;
    give_to_regions({Record::tag, 0, 0, {reinterpret_cast<const char*>(&record), sizeof record}},
                    correlation);
  }
  void give_to_regions(const journal::RawRecord& record, std::uint32_t correlation);

  journal::Writer& journal_;
  std::atomic<bool> to_journal_{false};
  std::atomic<bool> has_regions_{false};
  std::mutex mutex_;
  std::vector<RegionRecords*> regions_;
};

}  // namespace gpuharness::capture
