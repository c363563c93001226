#pragma once

#include <optional>

#include "tool/results/call_stacks.hpp"
#include "tool/results/store.hpp"
#include "tool/support/background.hpp"

namespace gpuharness::results {

/// Why a scope has no end of its own.
struct Ending {
  journal::Status status = journal::Status::crashed;
  std::string cause;
  std::uint64_t time = 0;  ///< 0 if not known.
  os::Stack stack;         ///< Of a hung case's thread.
};

struct Recorded {
  Attempt attempt;
  bool saved = false;  ///< Or about to be, for a small case that passed.
  std::uint64_t bytes = 0;
  std::string write_error;

  /// Why the case fails although its own assertions may have held; empty if it does not.
  std::string objection;
  journal::ScopeId scope = 0;
  bool cut_short = false;  ///< The process ended first.
  bool armed = false;      ///< An assertion failed, or break_at_next_launch() was called.

  std::optional<analysis::Finding> suspected_leak;
  analysis::Findings warnings;  ///< Those of the result's findings that go on the console.

  /// Files a finding as the rules say, which may fail the case. It does not save the result.
  void add_finding(analysis::Finding finding, const settings::Rules& rules);
};

/// Makes the artifacts of one process's scopes: the one path for passing, failing and dying cases.
class Recorder {
 public:
  enum class Existing { impossible, kept };

  /// `scratch` is a folder on the file system of the artifacts.
  Recorder(RunInfo run, settings::Settings settings, os::Path scratch,
           Existing existing = Existing::impossible)
      : run_(std::move(run)),
        settings_(std::move(settings)),
        scratch_(std::move(scratch)),
        existing_(existing) {}

  /// For the assembler whose scopes it will be given, and which owns `names`.
  journal::Limits limits(std::function<const journal::Names&()> names) const;

  /// Nothing for set-up in which nothing happened. A full disk is reported, not thrown.
  std::optional<Recorded> record(journal::Scope& scope, const journal::Names& names,
                                 const Ending& ending);

  /// Waits until all artifacts are written, and gives any error that no Recorded has had.
  std::string finish();

 private:
  bool is_program() const { return run_.invocation.framework == protocol::framework::program; }
  Result describe(const journal::Scope& scope, const journal::Names& names) const;
  void blame(Recorded& recorded, const journal::Scope& scope, const journal::Names& names,
             const Ending& ending) const;
  void examine(Recorded& recorded, const journal::Scope& scope, const journal::Names& names);
  void apply_strict(Recorded& recorded) const;
  void save(Recorded& recorded, const journal::Scope& scope, const journal::Names& names);

  RunInfo run_;
  settings::Settings settings_;
  os::Path scratch_;
  Existing existing_;
  bool folder_works_ = false;
  CallStacks stacks_;
  std::uint64_t cases_ = 0;
  std::string first_case_;
  support::Background background_;
};

}  // namespace gpuharness::results
