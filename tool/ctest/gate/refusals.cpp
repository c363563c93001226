#include "tool/ctest/gate/refusals.hpp"

#include <algorithm>
#include <utility>

#include "common/protocol/invocation.hpp"
#include "common/protocol/refusal_log.hpp"

namespace gpuharness::ctest {

void Refusals::read(std::string_view bytes) {
  for (std::size_t end = bytes.find('\0'); end != bytes.npos; end = bytes.find('\0')) {
    read_record(std::exchange(partial_record_, {}).append(bytes.substr(0, end)));
    bytes.remove_prefix(end + 1);
  }
  partial_record_ += bytes;
}

void Refusals::read_record(std::string_view record) {
  using protocol::LogRecord;
  const std::size_t space = record.find(' ');
  if (space == record.npos || space == 0) return;
  const auto kind = static_cast<LogRecord>(record[0]);
  const std::string process(record.substr(1, space - 1));
  const std::string text(record.substr(space + 1));

  if (kind == LogRecord::refused) {
    note_refusal(process);
  } else if (kind == LogRecord::result_saved) {
    const std::size_t newline = text.find('\n');
    results_.emplace(text.substr(0, newline), text.substr(newline + 1));
  } else if (kind == LogRecord::case_began) {
    running_[process] = executions_.size();
    executions_.push_back({text});
  } else if (const auto ended = running_.extract(process)) {
    Execution& execution = executions_[ended.mapped()];
    execution.passed = kind == LogRecord::case_passed;
    if (execution.passed && execution.refused) --unanswered_;
  }
}

void Refusals::note_refusal(const std::string& process) {
  const auto running = running_.find(process);
  Execution& execution =
      running != running_.end() ? executions_[running->second] : executions_.emplace_back();
  if (!std::exchange(execution.refused, true)) ++unanswered_;
}

std::set<std::string> Refusals::failed_earlier() const {
  std::set<std::string> names;
  for (const Execution& execution : executions_) {
    if (execution.passed) continue;
    if (execution.refused) {
      // Another rank of an MPI job may have begun the same case a little sooner.
      names.erase(execution.name);
      break;
    }
    names.insert(execution.name);
  }
  return names;
}

std::set<std::string> Refusals::passed() const {
  std::set<std::string> names;
  for (const Execution& execution : executions_) {
    if (execution.passed) names.insert(execution.name);
  }
  // A case that is repeated has passed only if it did so every time.
  for (const Execution& execution : executions_) {
    if (!execution.passed) names.erase(execution.name);
  }
  return names;
}

std::optional<os::Strings> batch_without(os::Strings command,
                                         const std::set<std::string>& settled) {
  const auto is_flag = [](const char* name) {
    return [name](const std::string& word) { return protocol::flag_name(word) == name; };
  };
  // GoogleTest's report would be overwritten by one that lacks the settled cases.
  if (std::any_of(command.begin(), command.end(), is_flag("gtest_output"))) return std::nullopt;
  const auto filter = std::find_if(command.rbegin(), command.rend(), is_flag("gtest_filter"));
  if (filter == command.rend()) return std::nullopt;

  os::Strings cases = os::split(filter->substr(filter->find('=') + 1), ":");
  std::erase_if(cases, [&](const std::string& name) { return settled.contains(name); });
  if (cases.empty()) return std::nullopt;
  *filter = "--gtest_filter=" + os::join(cases, ":");
  return command;
}

}  // namespace gpuharness::ctest
