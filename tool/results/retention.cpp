#include "tool/results/retention.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "tool/results/attempt_name.hpp"
#include "tool/results/store.hpp"

namespace gpuharness::results {
namespace {

struct StoredAttempt {
  os::Path folder;
  AttemptName name;
  std::int64_t bytes = 0;
};

/// Gives the attempts in the folder of one case, oldest first.
std::vector<StoredAttempt> stored_attempts_of_case(const os::Path& case_folder) {
  std::vector<StoredAttempt> attempts;
  for (const auto& folder : folders_in(case_folder, Links::skipped)) {
    if (const auto name = AttemptName::parse(folder.filename()))
      attempts.push_back({folder, *name});
  }
  return attempts;
}

/// Counts whole disk blocks, because most of the files are small.
std::int64_t disk_bytes_of(const os::Path& folder) {
  constexpr std::uintmax_t block = 4096;
  std::uintmax_t bytes = block;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const auto size = entry.file_size(error);
    if (!error) bytes += (size + block - 1) / block * block;
  }
  return static_cast<std::int64_t>(bytes);
}

std::vector<StoredAttempt> stored_attempts_with_sizes(const os::Path& root) {
  std::vector<StoredAttempt> attempts;
  for (const auto& program : folders_in(root, Links::skipped)) {
    for (const auto& case_folder : folders_in(program, Links::skipped)) {
      for (auto& attempt : stored_attempts_of_case(case_folder)) {
        attempt.bytes = disk_bytes_of(attempt.folder);
        attempts.push_back(std::move(attempt));
      }
    }
  }
  return attempts;
}

void delete_attempt(const os::Path& folder) {
  std::error_code ignored;
  std::filesystem::remove_all(folder, ignored);
  // This removes the folder of the case only if it is now empty.
  std::filesystem::remove(folder.parent_path(), ignored);
}

/// Deletes the trace of an attempt that did not go wrong, and notes that in its result. Returns
/// whether it did.
bool delete_trace_of_pass(const os::Path& folder) {
  try {
    Attempt attempt{folder, read_result(result_in(folder).value())};
    if (attempt.result.went_wrong() || attempt.result.trace.empty()) return false;
    const os::Path trace = folder / std::exchange(attempt.result.trace, {});
    attempt.result.capture.notes.emplace_back(
        "the trace was deleted to stay within GPUHARNESS_KEEP_MB");
    attempt.save();
    return std::filesystem::remove(trace);
  } catch (const std::exception&) {
    return false;
  }
}

/// Outside ctest, each rank or shard of a run has a job of its own. A recent attempt of any rank or
/// shard may therefore belong to the current run, and must not be deleted as an old one.
bool may_be_other_part_of(const settings::Origin& current, const StoredAttempt& attempt) {
  const bool current_is_split = current.ranks > 0 || current.shards > 0;
  if (current.whole_suite || !current_is_split || attempt.name.rank_and_shard.empty()) return false;
  const auto a_day_ago = std::filesystem::file_time_type::clock::now() - std::chrono::hours(24);
  std::error_code error;
  return last_write_time(attempt.folder, error) > a_day_ago;
}

}  // namespace

void keep_newest_runs(const os::Path& attempt_folder, std::uint64_t runs) {
  const AttemptName own = AttemptName::parse(attempt_folder.filename()).value();
  auto attempts = stored_attempts_of_case(attempt_folder.parent_path());
  std::reverse(attempts.begin(), attempts.end());
  std::set<std::string> kept_jobs{own.job};
  for (const auto& attempt : attempts) {
    if (attempt.name.rank_and_shard != own.rank_and_shard) continue;
    if (kept_jobs.size() < runs) kept_jobs.insert(attempt.name.job);
    if (!kept_jobs.contains(attempt.name.job)) delete_attempt(attempt.folder);
  }
}

std::size_t keep_within(const os::Path& root, std::uint64_t megabytes,
                        const settings::Origin& current) {
  std::vector<StoredAttempt> attempts = stored_attempts_with_sizes(root);
  std::int64_t excess_bytes = -static_cast<std::int64_t>(megabytes << 20);
  for (const auto& attempt : attempts) excess_bytes += attempt.bytes;
  if (excess_bytes <= 0) return 0;

  const std::string current_job = job_hash(current.job);
  const auto first_current =
      std::partition(attempts.begin(), attempts.end(), [&](const StoredAttempt& attempt) {
        return attempt.name.job != current_job && !may_be_other_part_of(current, attempt);
      });

  std::sort(attempts.begin(), first_current,
            [](const auto& a, const auto& b) { return a.name.time < b.name.time; });
  for (auto old = attempts.begin(); old != first_current && excess_bytes > 0; ++old) {
    delete_attempt(old->folder);
    excess_bytes -= old->bytes;
  }

  std::sort(first_current, attempts.end(),
            [](const auto& a, const auto& b) { return a.bytes > b.bytes; });
  std::size_t deleted_traces = 0;
  for (auto large = first_current; large != attempts.end() && excess_bytes > 0; ++large) {
    if (!delete_trace_of_pass(large->folder)) continue;
    excess_bytes -= large->bytes - disk_bytes_of(large->folder);
    ++deleted_traces;
  }
  return deleted_traces;
}

}  // namespace gpuharness::results
