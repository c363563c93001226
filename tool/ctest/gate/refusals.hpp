#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/os/text.hpp"

namespace gpuharness::ctest {

/// Follows the records of common/protocol/refusal_log.hpp, and says whether a refusal of GPU memory
/// could explain why the test failed.
class Refusals {
 public:
  /// Takes the next bytes of the log, which may end within a record.
  void read(std::string_view bytes);

  /// Whether memory was refused outside the cases, or in a case that has not passed.
  bool any_unanswered() const { return unanswered_ > 0; }

  /// The cases that did not pass although they began before any such refusal. No refusal explains
  /// their failure.
  std::set<std::string> failed_earlier() const;

  std::set<std::string> passed() const;

  /// The folders of the results that the test's supervisors have saved, by the name of their scope.
  const std::multimap<std::string, std::string>& results() const { return results_; }

 private:
  /// One execution of a case. A refusal outside the cases is one with no name that never passes.
  struct Execution {
    std::string name;
    bool refused = false;
    bool passed = false;
  };

  void read_record(std::string_view record);
  void note_refusal(const std::string& process);

  std::string partial_record_;
  std::vector<Execution> executions_;
  std::map<std::string, std::size_t> running_;  ///< The index of the case that each pid is in.
  std::size_t unanswered_ = 0;
  std::multimap<std::string, std::string> results_;
};

/// Returns a batch's command with its filter reduced to the cases that are not in `settled`.
/// Returns nothing if the command must run whole, or if no case would be left.
std::optional<os::Strings> batch_without(os::Strings command, const std::set<std::string>& settled);

}  // namespace gpuharness::ctest
