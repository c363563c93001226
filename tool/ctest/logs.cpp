#include "tool/ctest/logs.hpp"

#include <fcntl.h>

#include <algorithm>
#include <fstream>

#include "common/protocol/packing.hpp"

namespace gpuharness::ctest {
namespace {

constexpr const char* tests_of_failures_file = "gpuharness-failures";

/// Dashboard runs leave further logs. A rerun reads the first that the folder lists.
std::vector<os::Path> failure_logs_in(const os::Path& folder) {
  std::vector<os::Path> logs;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(folder, missing)) {
    if (entry.path().filename().native().starts_with("LastTestsFailed")) logs.push_back(entry);
  }
  return logs;
}

std::vector<LastFailure> read_failure_log(const os::Path& log) {
  std::vector<LastFailure> failures;
  for (const auto& line : os::split(os::read_file(log), "\n")) {
    const std::size_t colon = line.find(':');
    if (colon == std::string::npos) continue;
    failures.push_back(
        {os::to_unsigned(line.substr(0, colon)).value_or(0), line.substr(colon + 1)});
  }
  return failures;
}

std::vector<LastFailure> read_tests_of_failures(const os::Path& logs) try {
  return protocol::unpack<std::vector<LastFailure>>(os::read_file(logs / tests_of_failures_file));
} catch (const std::exception&) {
  return {};
}

/// A test's section begins with "3/6 Test: NAME". Its start time is empty if it did not start.
std::map<std::string, bool> read_started_tests(const os::Path& log) {
  constexpr std::string_view heading = " Test: ";
  std::map<std::string, bool> has_started;
  std::string test;
  std::string time_label;
  std::ifstream stream(log);
  for (std::string line; std::getline(stream, line);) {
    const std::size_t after_numbers = line.find_first_not_of("0123456789/");
    if (after_numbers >= 3 && after_numbers != std::string::npos &&
        std::string_view(line).substr(after_numbers).starts_with(heading)) {
      test = line.substr(after_numbers + heading.size());
      time_label = '"' + test + "\" start time: ";
      has_started.try_emplace(test, false);
    } else if (!test.empty() && line.starts_with(time_label) && line != time_label) {
      has_started[test] = true;
    }
  }
  return has_started;
}

RunLog read_log_of_run(const os::Path& file, const os::Path& folder,
                       std::filesystem::file_time_type start) {
  RunLog log{folder, read_started_tests(file)};
  std::error_code error;
  for (const os::Path& failures : failure_logs_in(folder)) {
    if (last_write_time(failures, error) >= start) log.failures = read_failure_log(failures);
  }
  return log;
}

}  // namespace

std::vector<LastFailure> read_last_failures(const os::Path& tested) {
  const auto logs = failure_logs_in(tested / "Testing/Temporary");
  if (logs.empty()) return {};
  std::vector<LastFailure> failures = read_failure_log(logs[0]);
  std::vector<LastFailure> kept = read_tests_of_failures(logs[0].parent_path());
  const auto is_same_line = [](const LastFailure& a, const LastFailure& b) {
    return a.number == b.number && a.name == b.name;
  };
  return std::ranges::equal(failures, kept, is_same_line) ? kept : failures;
}

void replace_last_failures(const os::Path& tested, const std::vector<LastFailure>& failures) {
  const os::Path log = failure_logs_in(tested / "Testing/Temporary").at(0);
  std::string text;
  for (const auto& each : failures) text += std::to_string(each.number) + ":" + each.name + "\n";
  keep_tests_of_failures(log.parent_path(), failures);
  // The log keeps its place in the folder's list, and its time, which shows it to be an old one.
  const auto modified = last_write_time(log);
  const os::Fd file = os::open_file(log, O_WRONLY | O_TRUNC);
  if (!os::write_all(file.get(), text)) os::throw_errno("cannot write " + log.string());
  std::error_code not_the_owner;
  last_write_time(log, modified, not_the_owner);
}

void keep_tests_of_failures(const os::Path& logs, const std::vector<LastFailure>& failures) {
  os::write_file(logs / tests_of_failures_file, protocol::pack(failures));
}

std::optional<RunLog> read_run_log(pid_t ctest, std::filesystem::file_time_type start) {
  // The log has a temporary name until ctest ends, and interrupted runs leave others like it.
  std::error_code error;
  const os::Path descriptors = "/proc/" + std::to_string(ctest) + "/fd";
  for (const auto& descriptor : std::filesystem::directory_iterator(descriptors, error)) {
    const os::Path file = read_symlink(descriptor.path(), error);
    const std::string name = file.filename();
    if (!name.starts_with("LastTest") && !name.starts_with("LastDynamicAnalysis")) continue;
    if (name.find(".log.tmp") == std::string::npos) continue;

    return read_log_of_run(descriptor.path(), file.parent_path(), start);
  }
  return std::nullopt;
}

std::optional<RunLog> read_finished_run_log(const os::Path& tested,
                                            std::filesystem::file_time_type start) {
  std::error_code missing;
  for (const auto& log :
       std::filesystem::directory_iterator(tested / "Testing/Temporary", missing)) {
    const std::string name = log.path().filename();
    const bool is_of_tests = name == "LastTest.log" || name.starts_with("LastTest_");
    if (is_of_tests && log.last_write_time() >= start)
      return read_log_of_run(log, log.path().parent_path(), start);
  }
  return std::nullopt;
}

}  // namespace gpuharness::ctest
