#include "tool/results/current_run.hpp"

#include <map>
#include <set>

#include "tool/frameworks/invocations.hpp"
#include "tool/support/meter.hpp"
#include "tool/support/parallel.hpp"

namespace gpuharness::results {
namespace {

Attempt read_attempt(const os::Path& folder) {
  const auto file = result_in(folder);
  if (!file) throw std::runtime_error(folder.string() + " has no result.json");
  return {folder, read_result(*file)};
}

/// Goes by the folders' names, and reads only one result of each run that it has to judge.
std::vector<os::Path> worth_reading(const std::vector<os::Path>& folders, const std::string& job) {
  std::multimap<std::string, std::pair<std::string, const os::Path*>, std::greater<>> newest_first;
  std::vector<os::Path> chosen;
  for (const auto& folder : folders) {
    if (const auto name = AttemptName::parse(folder.filename())) {
      newest_first.emplace(name->time, std::pair(name->job, &folder));
    } else if (job.empty()) {
      chosen.push_back(folder);
    }
  }
  std::string suite = job.empty() ? "" : job_hash(job);
  std::set<std::string> single_programs{""};
  for (auto each = newest_first.begin(); each != newest_first.end() && suite.empty(); ++each) {
    const auto& [hash, folder] = each->second;
    if (single_programs.contains(hash)) continue;
    try {
      if (read_attempt(*folder).result.origin.whole_suite) suite = hash;
      single_programs.insert(hash);
    } catch (const std::exception&) {
      // It is named when it is read again.
    }
  }
  std::string began;
  for (const auto& [time, attempt] : newest_first) {
    if (!suite.empty() && attempt.first == suite) began = time;
  }
  for (const auto& [time, attempt] : newest_first) {
    if (job.empty() ? time >= began : attempt.first == suite) chosen.push_back(*attempt.second);
  }
  return chosen;
}

void drop_outdated(std::vector<Attempt>& attempts) {
  settings::Origin suite;
  std::map<std::string, std::pair<std::uint32_t, std::uint32_t>> split_of_command;
  std::map<std::tuple<std::string, std::uint32_t, std::uint32_t>, std::string> job_of_part;
  for (const auto& [folder, result] : attempts) {
    const settings::Origin& origin = result.origin;
    if (origin.whole_suite) {
      suite = origin;
    } else {
      split_of_command[frameworks::command_key(result.invocation)] = {origin.ranks, origin.shards};
      job_of_part[{frameworks::command_key(result.invocation), origin.rank, origin.shard}] =
          origin.job;
    }
  }
  bool suite_began = !suite.whole_suite;
  std::vector<Attempt> kept;
  for (auto& attempt : attempts) {
    const settings::Origin& origin = attempt.result.origin;
    const std::string command =
        origin.whole_suite ? "" : frameworks::command_key(attempt.result.invocation);
    suite_began = suite_began || origin.job == suite.job;
    const bool current =
        origin.whole_suite
            ? origin.job == suite.job
            : suite_began && split_of_command[command] == std::pair(origin.ranks, origin.shards) &&
                  job_of_part[{command, origin.rank, origin.shard}] == origin.job;
    if (current) kept.push_back(std::move(attempt));
  }
  attempts = std::move(kept);
}

}  // namespace

CurrentRun read_current_run(const std::vector<os::Path>& folders, const std::string& job) {
  const auto chosen = worth_reading(folders, job);
  CurrentRun run{std::vector<Attempt>(chosen.size()), os::Strings(chosen.size())};
  support::Meter meter("reading results", chosen.size());
  support::for_each_index(chosen.size(), [&](std::size_t index) {
    try {
      run.attempts[index] = read_attempt(chosen[index]);
    } catch (const std::exception& error) {
      run.problems[index] = error.what();
    }
    meter.advance();
  });
  std::erase(run.problems, "");
  std::erase_if(run.attempts, [](const Attempt& each) { return each.folder.empty(); });
  std::sort(run.attempts.begin(), run.attempts.end(), [](const Attempt& a, const Attempt& b) {
    return std::tie(a.result.started_unix_ms, a.folder.native()) <
           std::tie(b.result.started_unix_ms, b.folder.native());
  });
  drop_outdated(run.attempts);
  run.outdated = folders.size() - run.problems.size() - run.attempts.size();
  return run;
}

}  // namespace gpuharness::results
