#pragma once

#include <string>

#include "tool/results/baseline.hpp"
#include "tool/results/compared_run.hpp"

/// Makes up results, and stores them in an artifact folder as a run would.
namespace gpuharness::test {

inline analysis::KernelRow kernel_row(const std::string& name, std::uint64_t count,
                                      std::uint64_t registers = 32, std::uint64_t total_ns = 5000) {
  analysis::KernelRow row;
  row.id = {name};
  for (const auto& metric : analysis::kernel_metrics()) row.set(metric.name, 0);
  row.set("count", count);
  row.set("timed", count);
  row.set("total_ns", total_ns);
  row.set("registers", registers);
  return row;
}

/// A test that passed, with one launch of the kernel "k" and one synchronisation.
inline results::Result passing_result(const std::string& name = "Suite.Case") {
  results::Result result;
  result.ref.name = name;
  result.invocation.program = "/build/tests";
  result.run = "abc123";
  result.gpus = {"H100"};
  result.totals = {.kernels = 1, .launches = 1, .syncs = 1, .gpu_ns = 5000};
  result.kernels = {kernel_row("k", 1)};
  return result;
}

inline results::Case case_of(const analysis::CaseId& id,
                             const std::vector<results::Result>& attempts,
                             const os::Path& folder = {}) {
  results::Case entry{.id = id};
  for (const auto& result : attempts) entry.attempts.emplace_back(results::Attempt{folder, result});
  return entry;
}

inline analysis::RunMeasures all_measures(const analysis::MeasureSource& source) {
  const auto names = source.names();
  return names.empty() ? analysis::RunMeasures() : source.measures(names.front(), names.back());
}

inline analysis::RunMeasures measures_of(const results::Catalogue& catalogue) {
  return all_measures(results::ComparedRun(catalogue));
}

inline analysis::RunMeasures cases_in_baseline(const os::Path& file) {
  return all_measures(results::read_baseline(file).cases);
}

inline std::string baseline_text(const analysis::RunMeasures& cases,
                                 const analysis::Allowances& allowances = {}) {
  const os::ScratchDir scratch;
  results::write_baseline(scratch.path() / "b", {results::CompactMeasures(cases), allowances});
  return os::read_file(scratch.path() / "b");
}

/// Each call of store() makes an attempt that started a second after the one before.
class ArtifactFolder {
 public:
  const os::Path& root() const { return scratch_.path(); }

  /// Returns the attempt's folder.
  os::Path store(results::Result result, const settings::Origin& origin,
                 std::size_t trace_bytes = 0) {
    result.origin = origin;
    result.started_unix_ms = 1'700'000'000'000 + 1000 * ++stored_;
    if (trace_bytes > 0) result.trace = "trace.json";
    results::Attempt attempt{results::attempt_folder(root(), result, stored_), result};
    create_directories(attempt.folder);
    attempt.save();
    if (trace_bytes > 0)
      os::write_file(attempt.folder / result.trace, std::string(trace_bytes, ' '));
    return attempt.folder;
  }

 private:
  os::ScratchDir scratch_;
  std::uint32_t stored_ = 0;
};

}  // namespace gpuharness::test
