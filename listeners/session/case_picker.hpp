#pragma once

#include <gpuharness/adapter.h>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "common/protocol/messages.hpp"

namespace gpuharness::listeners {

/// Decides which of the cases that the framework has selected this process really runs. A filter on
/// the command line cannot always express that: names may hold the filter's own special characters,
/// and leaving cases out would change the order of a shuffled run.
class CasePicker {
 public:
  /// Runs no case but the one with this name, unless the name is empty.
  void run_only(const std::string& name) { only_ = name; }
  bool is_left_out_by_name(const std::string& name) const {
    return !only_.empty() && name != only_;
  }

  /// Runs no case but those with these names, unless there are none.
  void run_only_these(const os::Strings& names) { only_these_ = {names.begin(), names.end()}; }

  /// Runs the cases from the original process's first up to `target`, and none after it.
  void replay(const protocol::CaseRef& target);

  /// Passes over the cases that earlier processes of the run have finished.
  void resume(protocol::Resume resume);

  bool is_resumed() const { return resume_.resumed; }
  int iterations_left(int iterations) const {
    return resume_.resumed ? resume_.iterations : iterations;
  }
  void begin_iteration(int iteration) { iteration_ = iteration; }
  bool is_replay_target(const std::string& name) const;

  /// Gives the name that a case had in the run's first process. A name such as "test[0x7f12]" may
  /// differ in each process, and is then known by its place in the order and its text up to "[".
  const std::string& first_name_of(const std::string& name) const;

  /// These two implement gpuharness_wants_case and gpuharness_earlier_result.
  bool wants(const std::string& name);
  const gpuharness_case_result* earlier_result(const std::string& name);

 private:
  void note_any_new_name(const std::string& name);
  const protocol::CaseResult* find_finished(const std::string& given) const;

  std::string only_;
  std::set<std::string> only_these_;
  int iteration_ = 0;

  std::optional<protocol::CaseRef> target_;
  bool before_first_case_ = false;
  bool past_target_ = false;

  protocol::Resume resume_;
  // The names in these two point into `resume_`.
  std::unordered_map<std::string_view, const protocol::CaseResult*> finished_;
  std::unordered_set<std::string_view> selected_at_first_;

  std::map<std::string, std::string> first_names_;
  std::size_t cases_asked_about_ = 0;

  // These hold what earlier_result() has handed out.
  std::vector<gpuharness_result_part> parts_;
  std::vector<const char*> properties_;
  gpuharness_case_result result_{};
};

/// Copies what an adapter has reported, so that it can be sent to the supervisor.
protocol::CaseResult to_protocol(const std::string& name, const gpuharness_case_result& result);

}  // namespace gpuharness::listeners
