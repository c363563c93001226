#pragma once

#include <optional>
#include <string>

#include "tool/replay/values/candidates.hpp"
#include "tool/replay/values/value_replays.hpp"

namespace gpuharness::replay {

/// The same operand in a replay that failed first on the same line as `survey` did.
std::optional<Operand> same_operand_in(const std::optional<trace::Report>& replay,
                                       const trace::Report& survey, const Operand& operand);

/// Replays that alter the host's copy of device data, and watch what the assertion then prints.
class Experiments {
 public:
  Experiments(const RunTrace& run, const trace::Report& survey, const Operand& operand)
      : run_(run), survey_(survey), operand_(operand) {}

  /// How the assertion took to altered data.
  struct Outcome {
    /// The candidates whose altered value it printed. One of them is what it reads.
    Candidates printed;
    bool is_unchanged = false;  ///< It failed as before, so it reads none of the altered data.
    /// The same check failed on a value that none of the candidates was given.
    bool is_computed = false;
    values::Number change = 0;    ///< By how much the printed value changed.
    bool reads_narrower = false;  ///< It printed a part of an altered candidate.
  };

  /// Gives each candidate a value that stands for its place.
  Outcome mark(const Candidates& candidates);

  /// Moves an integer by one, away from what was expected. That suits a size or an index, which a
  /// test may use before it checks it. All `candidates` must be at one spot.
  Outcome nudge(const Candidates& candidates);

  /// Returns whether the test gets past the failure once `bytes` have been put at `spot`.
  bool repairs(Spot spot, const std::string& bytes);

  unsigned count() const { return count_; }

 private:
  trace::Alteration alteration_at(Spot spot, std::uint64_t length) const;
  std::optional<Operand> operand_after(protocol::pass::TraceValue experiment);
  /// `altered` gives the bytes of a run as the experiment left them.
  Outcome outcome_of(const protocol::pass::TraceValue& experiment, const Candidates& candidates,
                     const std::function<std::string(const CandidateRun&)>& altered);

  const RunTrace& run_;
  const trace::Report& survey_;
  const Operand& operand_;
  unsigned count_ = 0;
};

}  // namespace gpuharness::replay
