#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "tool/results/pipeline.hpp"
#include "tool/results/run_folder.hpp"

namespace gpuharness::supervisor {

/// The journal of a running test process, with the pipeline that follows it. The scopes that come
/// out of the pipeline wait here until the supervisor is ready to replay and report them.
class LiveJournal {
 public:
  using Scopes = std::vector<results::JudgedScope>;

  /// Throws if the run's settings are wrong, or if there is nowhere to put the journal.
  explicit LiveJournal(const results::RunInfo& run)
      : LiveJournal(run, settings::parse(run.settings)) {}

  const settings::Settings& settings() const { return pipeline_.settings(); }
  os::Path path() const { return folder_.journal(); }

  /// This takes some milliseconds, so it is called once the test process no longer waits.
  void identify_build() {
    run_.build = results::build_of(run_.invocation.program, run_.invocation.directory);
    run_.driver = results::installed_driver();
    folder_.describe_run(run_);
    pipeline_.describe_run(run_);
  }

  /// Reads only for a moment, so that the supervisor stays responsive during a long case. Returns
  /// whether there is more to read.
  bool read_some() {
    constexpr std::uint64_t chunks_at_a_time = 64;
    return pipeline_.read(chunks_at_a_time);
  }

  /// Reads all there is, and gives the scopes that have ended since the last call. As long as they
  /// are all uneventful, `on_uneventful` sees each before its artifacts are made.
  Scopes take_ended_scopes(const results::Pipeline::Observer& on_uneventful = {}) {
    bool all_uneventful = std::ranges::all_of(ended_, &results::JudgedScope::is_uneventful);
    pipeline_.show_before_writing([&](const results::JudgedScope& scope) {
      all_uneventful = all_uneventful && scope.is_uneventful();
      if (all_uneventful && on_uneventful) on_uneventful(scope);
    });
    pipeline_.read();
    pipeline_.show_before_writing({});
    return std::exchange(ended_, {});
  }

  void add_child(journal::ScopeId scope, std::string title, journal::JournalReader& journal,
                 bool has_ended) {
    pipeline_.add_child(scope, std::move(title), journal, has_ended);
  }

  /// Call it before a result that has passed so far is saved again.
  void wait_for_writes() { pipeline_.wait_for_writes(); }

  void add_findings_from(results::Pipeline::FindingSource source) {
    pipeline_.add_findings_from(std::move(source));
  }

  struct Remainder {
    Scopes scopes;
    std::string late_write_error;  ///< Why a result that was reported as saved is not on disk.
    results::LeakSuspects leak_suspects;
  };

  /// Gives all remaining scopes, ended or not, once the process is gone.
  Remainder finish(const results::ProcessFate& process) {
    pipeline_.read();
    std::string late_write_error = pipeline_.finish(process);
    return {std::exchange(ended_, {}), std::move(late_write_error), pipeline_.take_leak_suspects()};
  }

 private:
  LiveJournal(results::RunInfo run, const settings::Settings& settings)
      : run_(with_origin(std::move(run), settings)),
        folder_(settings.dir, run_),
        pipeline_(run_, settings, path(), results::JournalSource::live,
                  [this](results::JudgedScope&& scope) { ended_.push_back(std::move(scope)); }) {}

  static results::RunInfo with_origin(results::RunInfo run, const settings::Settings& settings) {
    run.origin = settings::this_origin(settings, run.invocation.arguments);
    return run;
  }

  results::RunInfo run_;
  results::RunFolder folder_;
  Scopes ended_;
  results::Pipeline pipeline_;
};

}  // namespace gpuharness::supervisor
