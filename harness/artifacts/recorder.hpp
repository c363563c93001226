#pragma once

#include <optional>

#include "harness/artifacts/call_stacks.hpp"
#include "harness/artifacts/store.hpp"

namespace gpuharness::artifacts {

/// Why a scope has no end of its own.
struct Ending {
  trace::Status status = trace::Status::crashed;
  std::string cause;
  std::uint64_t time = 0;  ///< 0 if not known.
  os::Stack stack;         ///< Of a hung case's thread.
};

struct Recorded {
  Attempt attempt;
  bool saved = false;
  std::string write_error;

  /// Why the case fails although its own assertions may have held; empty if it does not.
  std::string objection;
  trace::ScopeId scope = 0;
  bool cut_short = false;  ///< The process ended first.
  bool armed = false;      ///< An assertion failed, or break_at_next_launch() was called.

  std::optional<analysis::Finding> suspected_leak;
  analysis::Findings warnings;  ///< Those of the result's findings that go on the console.

  /// Files a finding as the rules say, which may fail the case. It does not save the result.
  void add_finding(analysis::Finding finding, const config::Rules& rules);
};

/// Makes the artifacts of one process's scopes: the one path for passing, failing and dying cases.
class Recorder {
 public:
  enum class Existing { impossible, kept };

  Recorder(RunInfo run, config::Settings settings, Existing existing = Existing::impossible)
      : run_(std::move(run)), settings_(std::move(settings)), existing_(existing) {}

  /// Nothing for set-up in which nothing happened. A full disk is reported, not thrown.
  std::optional<Recorded> record(trace::Scope& scope, const trace::Names& names,
                                 const Ending& ending);

 private:
  Result describe(const trace::Scope& scope, const trace::Names& names) const;
  void blame(Recorded& recorded, const trace::Scope& scope, const trace::Names& names,
             const Ending& ending) const;
  void examine(Recorded& recorded, const trace::Scope& scope, const trace::Names& names);
  void apply_strict(Recorded& recorded) const;
  void save(Recorded& recorded, const trace::Scope& scope, const trace::Names& names);

  RunInfo run_;
  config::Settings settings_;
  Existing existing_;
  CallStacks stacks_;
  std::uint64_t cases_ = 0;
  std::string first_case_;
};

}  // namespace gpuharness::artifacts
