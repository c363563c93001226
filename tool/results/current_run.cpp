#include "tool/results/current_run.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "tool/frameworks/invocations.hpp"
#include "tool/results/attempt_name.hpp"
#include "tool/results/own_files.hpp"
#include "tool/support/progress_meter.hpp"
#include "tool/support/thread_pool.hpp"

namespace gpuharness::results {
namespace {

struct FolderOfJob {
  std::string job;  ///< As AttemptName has it.
  std::string* folder;
};

/// The key is AttemptName::time.
using FoldersNewestFirst = std::multimap<std::string, FolderOfJob, std::greater<>>;

Attempt read_attempt_in(const os::Path& folder) {
  const auto file = result_in(folder);
  if (!file) {
    throw std::runtime_error(folder.string() +
                             " has no result.json; if you keep a trace there, move or rename it");
  }
  return {folder, read_result(*file)};
}

/// Pruning leaves the folder of an attempt behind if the user has put a file into it.
bool holds_artifacts(const os::Path& folder) {
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (is_artifact_name(entry.path().filename())) return true;
  }
  return error && error != std::errc::no_such_file_or_directory;
}

/// Gives the time at which the newest run of the whole suite began, or an empty text if there is no
/// such run. It reads only one result of each run.
std::string start_of_newest_suite(const FoldersNewestFirst& folders) {
  std::string suite_job;
  std::string start;
  std::set<std::string> examined_jobs{""};
  for (const auto& [time, entry] : folders) {
    if (suite_job.empty() && !examined_jobs.contains(entry.job)) {
      try {
        if (read_attempt_in(*entry.folder).result.origin.whole_suite) suite_job = entry.job;
        examined_jobs.insert(entry.job);
      } catch (const std::exception&) {
        continue;  // The file is reported when it is read again. Another one describes its run.
      }
    }
    if (!suite_job.empty() && entry.job == suite_job) start = time;
  }
  return start;
}

/// Leaves out the folders whose names already show that they are outdated.
os::Strings folders_worth_reading(os::Strings folders, const std::string& job) {
  FoldersNewestFirst named;
  os::Strings chosen;
  for (auto& folder : folders) {
    if (const auto name = AttemptName::parse(os::Path(folder).filename())) {
      named.emplace(name->time, FolderOfJob{name->job, &folder});
    } else if (job.empty()) {
      chosen.push_back(folder);  // Someone has renamed it, so only its result shows its age.
    }
  }
  const std::string wanted_job = job_hash(job);
  const std::string earliest = job.empty() ? start_of_newest_suite(named) : "";
  for (const auto& [time, entry] : named) {
    const bool may_be_current = job.empty() ? time >= earliest : entry.job == wanted_job;
    if (may_be_current) chosen.push_back(std::move(*entry.folder));
  }
  return chosen;
}

/// Remembers the newest run of each command that was started on its own, outside a suite.
class NewestCommandRuns {
 public:
  /// Results must be added oldest first.
  void add(const Result& result) {
    const settings::Origin& origin = result.origin;
    Command& command = commands_[frameworks::command_key(result.invocation)];
    command.ranks = origin.ranks;
    command.shards = origin.shards;
    command.job_by_rank_and_shard[{origin.rank, origin.shard}] = origin.job;
  }

  /// Each rank and shard has a newest run of its own, since each may have been given its own job.
  /// A run that was split in another way than the newest one is outdated as a whole.
  bool includes(const Result& result) const {
    const settings::Origin& origin = result.origin;
    const Command& command = commands_.at(frameworks::command_key(result.invocation));
    return command.ranks == origin.ranks && command.shards == origin.shards &&
           command.job_by_rank_and_shard.at({origin.rank, origin.shard}) == origin.job;
  }

 private:
  struct Command {
    std::uint32_t ranks = 0;
    std::uint32_t shards = 0;
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::string> job_by_rank_and_shard;
  };

  std::map<std::string, Command> commands_;
};

/// `attempts` must be sorted oldest first.
void remove_outdated(std::vector<CompactAttempt>& attempts) {
  std::optional<std::string> newest_suite_job;
  std::map<std::string, std::size_t> first_of_job;
  NewestCommandRuns newest_commands;
  for (std::size_t i = 0; i < attempts.size(); ++i) {
    const Result result = attempts[i].result();
    first_of_job.try_emplace(result.origin.job, i);
    if (result.origin.whole_suite) {
      newest_suite_job = result.origin.job;
    } else {
      newest_commands.add(result);
    }
  }
  if (newest_suite_job) {
    const auto earlier = static_cast<std::ptrdiff_t>(first_of_job.at(*newest_suite_job));
    attempts.erase(attempts.begin(), attempts.begin() + earlier);
  }
  std::erase_if(attempts, [&](const CompactAttempt& attempt) {
    const Result result = attempt.result();
    return result.origin.whole_suite ? result.origin.job != newest_suite_job
                                     : !newest_commands.includes(result);
  });
}

CurrentRun read_attempts_in_parallel(os::Strings folders) {
  std::sort(folders.begin(), folders.end());
  // Each index has a slot of its own in both lists, so the threads need no lock.
  CurrentRun run{std::vector<CompactAttempt>(folders.size()), os::Strings(folders.size())};
  support::ProgressMeter meter("reading results", folders.size());
  support::for_each_index(folders.size(), [&](std::size_t index) {
    try {
      run.attempts[index] = CompactAttempt(read_attempt_in(folders[index]));
    } catch (const std::exception& error) {
      if (holds_artifacts(folders[index])) run.problems[index] = error.what();
    }
    meter.advance();
  });
  std::erase(run.problems, "");
  std::erase_if(run.attempts, [](const CompactAttempt& each) { return !each; });
  return run;
}

}  // namespace

CurrentRun read_current_run(os::Strings folders, const std::string& job) {
  const std::size_t found = folders.size();
  folders = folders_worth_reading(std::move(folders), job);
  CurrentRun run = read_attempts_in_parallel(std::move(folders));
  // Attempts that started in the same millisecond stay in the order of their folders.
  std::ranges::stable_sort(run.attempts, {}, &CompactAttempt::started_unix_ms);
  remove_outdated(run.attempts);
  run.outdated = found - run.problems.size() - run.attempts.size();
  return run;
}

}  // namespace gpuharness::results
