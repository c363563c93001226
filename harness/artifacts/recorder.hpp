#pragma once

#include <optional>

#include "harness/artifacts/store.hpp"

namespace gpuharness::artifacts {

/// Why a scope has no end of its own.
struct Ending {
  trace::Status status = trace::Status::crashed;
  std::string cause;
};

struct Recorded {
  Attempt attempt;
  bool saved = false;
  std::string write_error;

  /// Why the case fails although its own assertions may have held; empty if it does not.
  std::string objection;
};

/// Makes the artifacts of one process's scopes: the one path for passing, failing and dying cases.
class Recorder {
 public:
  Recorder(RunInfo run, config::Settings settings)
      : run_(std::move(run)), settings_(std::move(settings)) {}

  /// Nothing for set-up in which nothing happened. A full disk is reported, not thrown.
  std::optional<Recorded> record(trace::Scope& scope, const trace::Names& names,
                                 const Ending& ending);

 private:
  Result describe(const trace::Scope& scope, const trace::Names& names) const;
  void apply_strict(Recorded& recorded) const;
  void save(Recorded& recorded, const trace::Scope& scope, const trace::Names& names) const;

  RunInfo run_;
  config::Settings settings_;
  std::uint64_t cases_ = 0;
};

}  // namespace gpuharness::artifacts
