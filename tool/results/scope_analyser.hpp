#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "tool/results/call_stacks.hpp"
#include "tool/results/judged_scope.hpp"

namespace gpuharness::results {

/// The pipeline's second stage. It turns the records of a scope into a result, and gathers the
/// evidence for its verdict. One analyser serves the scopes of one process, in their order.
class ScopeAnalyser {
 public:
  /// The arguments must outlive the analyser.
  ScopeAnalyser(const RunInfo& run, const settings::Settings& settings, CallStacks& stacks);

  /// Describes the scope and chooses its folder. Gives nothing for set-up in which nothing
  /// happened, unless it `has_findings` from elsewhere, nor for a scope that will be run again. A
  /// scope without an end gains a gap that says why it has none.
  std::optional<JudgedScope> describe(journal::Scope& scope, const journal::Names& names,
                                      const ProcessFate& process, bool has_findings = false);

  /// Adds what is known of a fault or hang, and the findings.
  void apply_rules(JudgedScope& judged, const journal::Scope& scope, const journal::Names& names);

 private:
  Evidence evidence_from(const journal::Scope& scope, const ProcessFate& process) const;
  Result result_from(const journal::Scope& scope, const journal::Names& names) const;
  void add_libraries(Result& result, const journal::Names& names);
  void add_fault(JudgedScope& judged, const journal::Scope& scope,
                 const journal::Names& names) const;
  bool add_fault_of_child(JudgedScope& judged, const journal::Scope& scope,
                          const journal::Names& names) const;
  void add_findings_of_shaking(JudgedScope& judged, const journal::Scope& scope,
                               const journal::Names& names) const;
  void add_findings(JudgedScope& judged, const journal::Scope& scope, const journal::Names& names);

  const RunInfo& run_;
  const settings::Settings& settings_;
  CallStacks& stacks_;
  std::uint64_t batch_size_;
  std::uint64_t earlier_cases_ = 0;
  std::string first_case_;
  std::map<journal::TextId, bool> has_device_code_;  ///< The key is the path of a library.
};

}  // namespace gpuharness::results
