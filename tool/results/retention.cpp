#include "tool/results/retention.hpp"

#include <set>

#include "tool/results/attempt_name.hpp"
#include "tool/results/store.hpp"

namespace gpuharness::results {
namespace {

struct Stored {
  os::Path folder;
  AttemptName name;
  std::uint64_t bytes = 0;
};

void add_attempts_in(const os::Path& case_folder, std::vector<Stored>& all) {
  for (const auto& folder : folders_in(case_folder, Links::passed_over)) {
    if (const auto name = AttemptName::parse(folder.filename())) all.push_back({folder, *name});
  }
}

std::uint64_t bytes_in(const os::Path& folder) {
  constexpr std::uint64_t block = 4096;
  std::uint64_t bytes = block;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const auto size = entry.file_size(error);
    if (!error) bytes += (size + block - 1) / block * block;
  }
  return bytes;
}

void delete_attempt(const os::Path& folder) {
  std::error_code ignored;
  std::filesystem::remove_all(folder, ignored);
  std::filesystem::remove(folder.parent_path(), ignored);  // Only if that leaves it empty.
}

bool drop_trace(const os::Path& folder) {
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

/// Ranks and shards that no ctest ties together are runs of their own, side by side.
bool is_sibling(const Stored& attempt, const settings::Origin& current) {
  std::error_code error;
  return !current.whole_suite && current.ranks + current.shards > 0 && !attempt.name.part.empty() &&
         last_write_time(attempt.folder, error) >
             std::filesystem::file_time_type::clock::now() - std::chrono::hours(24);
}

}  // namespace

void keep_newest_runs(const os::Path& attempt_folder, std::uint64_t runs) {
  const auto own = AttemptName::parse(attempt_folder.filename()).value();
  std::vector<Stored> all;
  add_attempts_in(attempt_folder.parent_path(), all);
  std::set<std::string> kept{own.job};
  std::reverse(all.begin(), all.end());
  for (const auto& each : all) {
    if (each.name.part != own.part) continue;
    if (kept.size() < runs) kept.insert(each.name.job);
    if (!kept.contains(each.name.job)) delete_attempt(each.folder);
  }
}

std::size_t keep_within(const os::Path& root, std::uint64_t megabytes,
                        const settings::Origin& current) {
  std::vector<Stored> all;
  for (const auto& program : folders_in(root, Links::passed_over)) {
    for (const auto& each : folders_in(program, Links::passed_over)) add_attempts_in(each, all);
  }
  auto excess = -static_cast<std::int64_t>(megabytes << 20);
  for (auto& attempt : all) excess += attempt.bytes = bytes_in(attempt.folder);
  if (excess <= 0) return 0;

  const auto own =
      std::partition(all.begin(), all.end(), [&, job = job_hash(current.job)](const Stored& each) {
        return each.name.job != job && !is_sibling(each, current);
      });
  std::sort(all.begin(), own, [](auto& a, auto& b) { return a.name.time < b.name.time; });
  for (auto each = all.begin(); each != own && excess > 0; ++each) {
    delete_attempt(each->folder);
    excess -= each->bytes;
  }
  std::sort(own, all.end(), [](auto& a, auto& b) { return a.bytes > b.bytes; });
  std::size_t dropped = 0;
  for (auto each = own; each != all.end() && excess > 0; ++each) {
    if (!drop_trace(each->folder)) continue;
    excess -= each->bytes - bytes_in(each->folder);
    ++dropped;
  }
  return dropped;
}

}  // namespace gpuharness::results
