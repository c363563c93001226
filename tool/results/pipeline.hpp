#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tool/analysis/assembler.hpp"
#include "tool/results/artifact_writer.hpp"
#include "tool/results/launch_places.hpp"
#include "tool/results/leak_watch.hpp"
#include "tool/results/scope_analyser.hpp"

namespace gpuharness::results {

/// The one path from a test process's journal to its artifacts, for passing, failing and dying
/// cases alike. Each scope is assembled, analysed, judged and saved, and then handed to a receiver.
///
/// Most results are then final. For a scope that needs a replay, the saved result is preliminary:
/// the supervisor runs the replay passes, has the scope judged again and replaces that result.
/// Recovery uses the same pipeline, and runs no replays.
class Pipeline {
 public:
  using Receiver = std::function<void(JudgedScope&&)>;

  /// A scope with more than `events_in_memory` records of one kind is streamed into a trace, which
  /// grows in the journal's folder. Throws std::system_error if the journal cannot be opened.
  Pipeline(RunInfo run, settings::Settings settings, const os::Path& journal, JournalSource source,
           Receiver receive, std::uint64_t events_in_memory = journal::Limits{}.in_memory);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  const settings::Settings& settings() const { return settings_; }

  /// Replaces the description of the run. Call it before the first read().
  void describe_run(RunInfo run) { run_ = std::move(run); }

  /// Processes the scopes that have ended since the last call. Returns whether it stopped at
  /// `most_chunks` of the journal, with more to read.
  bool read(std::uint64_t most_chunks = journal::JournalReader::all_chunks);

  /// Makes what is new in a child's journal a part of the test process's `scope`. With `last_scope`
  /// it is a part of the scope in which that process ends.
  void add_child(journal::ScopeId scope, std::string title, journal::JournalReader& journal,
                 bool has_ended);
  static constexpr journal::ScopeId last_scope = ~journal::ScopeId{0};

  /// `source` is asked about each scope in turn, for findings that are not in the journal.
  using FindingSource =
      std::function<analysis::Findings(const journal::Scope&, const std::string& name)>;
  void add_findings_from(FindingSource source) { other_findings_ = std::move(source); }

  /// `observer` sees each scope once it is judged, before its artifacts are made. It may be empty.
  using Observer = std::function<void(const JudgedScope&)>;
  void show_before_writing(Observer observer) { before_writing_ = std::move(observer); }

  void wait_for_writes() { writer_.finish(); }

  /// Processes the remaining scopes once the process is gone, and waits for all writes. Gives the
  /// error, if any, that kept a result from the disk after it had been handed over as saved.
  std::string finish(const ProcessFate& process);

  /// After finish(), gives the cases whose unfreed memory the rules want a replay to look into.
  LeakSuspects take_leak_suspects() { return std::move(leak_suspects_); }

 private:
  journal::Limits scope_limits(std::uint64_t events_in_memory) const;
  void process_scope(journal::Scope& scope, const ProcessFate& process);

  RunInfo run_;
  settings::Settings settings_;
  os::Path scratch_;
  JournalSource source_;
  Receiver receive_;
  FindingSource other_findings_;
  Observer before_writing_;
  CallStacks stacks_;
  LaunchPlaces launch_places_{stacks_};
  ScopeAnalyser analyser_{run_, settings_, stacks_};
  ArtifactWriter writer_{settings_, stacks_, scratch_, source_};
  analysis::Assembler assembler_;
  LeakWatch leak_watch_;
  LeakSuspects leak_suspects_;
  /// The case of a program without an adapter, which cannot be judged before the program exits.
  std::optional<journal::Scope> awaiting_exit_;
  std::multimap<journal::ScopeId, journal::ChildScope> children_;
};

}  // namespace gpuharness::results
