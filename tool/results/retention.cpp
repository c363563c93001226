#include "tool/results/retention.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "tool/results/attempt_name.hpp"
#include "tool/results/own_files.hpp"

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

/// Counts only artifacts, and in whole disk blocks, because most of them are small.
std::int64_t disk_bytes_of(const os::Path& folder) {
  constexpr std::uintmax_t block = 4096;
  std::uintmax_t bytes = block;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (entry.is_symlink(error)) continue;
    if (!is_artifact_name(entry.path().filename()) && !is_saved_replay_file(entry.path())) continue;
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

/// Deletes the trace of an attempt that did not go wrong, and notes that in its result. Returns
/// whether it did.
bool delete_trace_of_pass(const os::Path& folder) {
  try {
    auto attempt = own_attempt_in(folder);
    if (!attempt || attempt->result.went_wrong() || attempt->result.trace.empty()) return false;
    attempt->result.capture.notes.emplace_back(
        "the trace was deleted to stay within GPUHARNESS_KEEP_MB");
    remove_trace(*attempt);
    return true;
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

/// Counts runs, newest first, up to a limit. The current run is always among them.
class KeptRuns {
 public:
  KeptRuns(const std::string& current_job, std::uint64_t most) : jobs_{current_job}, most_(most) {}

  bool has(const std::string& job) const { return jobs_.contains(job); }

  /// Returns whether the run is kept.
  bool admit(const std::string& job) {
    if (jobs_.size() < most_) jobs_.insert(job);
    return has(job);
  }

 private:
  std::set<std::string> jobs_;
  std::uint64_t most_;
};

}  // namespace

void keep_newest_runs(const os::Path& attempt_folder, std::uint64_t runs) {
  const AttemptName own_name = AttemptName::parse(attempt_folder.filename()).value();
  auto attempts = stored_attempts_of_case(attempt_folder.parent_path());
  std::erase_if(attempts, [&](const StoredAttempt& each) {
    return each.name.rank_and_shard != own_name.rank_and_shard || each.name.job == own_name.job;
  });
  std::reverse(attempts.begin(), attempts.end());
  KeptRuns by_name(own_name.job, runs);
  const auto is_kept = [&](const StoredAttempt& each) { return by_name.admit(each.name.job); };
  if (std::all_of(attempts.begin(), attempts.end(), is_kept)) return;
  const auto own = own_attempt_in(attempt_folder);
  if (!own) return;

  // The variants of a case share a folder. A run of the whole suite outdates them all, but a
  // command by hand leaves the others current. They are bounded too, since an argument such as a
  // seed may make each run a variant of its own.
  constexpr std::uint64_t most_variants = 20;
  const bool spares_variants = !own->result.origin.whole_suite;
  const analysis::CaseId own_id = own->result.case_id();
  KeptRuns of_this_case(own_name.job, runs);
  KeptRuns of_other_variants(own_name.job, runs * most_variants);
  for (const auto& [folder, name, bytes] : attempts) {
    if (of_this_case.has(name.job)) continue;
    const auto attempt = own_attempt_in(folder);
    if (!attempt) continue;
    const bool is_spared = spares_variants && attempt->result.case_id() != own_id;
    if (!(is_spared ? of_other_variants : of_this_case).admit(name.job)) remove_attempt(*attempt);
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
    // A folder that is not gpuharness's own stays, and does not count towards the limit.
    remove_attempt(old->folder);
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
