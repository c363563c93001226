#include "tool/results/compact_attempt.hpp"

#include "tool/results/compact_bytes.hpp"

namespace gpuharness::results::compact {

GPUHARNESS_COMPACT(protocol::CaseRef, name, iteration, seed, first_seed, earlier_cases, first_case)
GPUHARNESS_COMPACT(protocol::Invocation, framework, program, arguments, directory, environment)
GPUHARNESS_COMPACT(settings::Origin, job, whole_suite, host, rank, ranks, shard, shards, ctest_test)
GPUHARNESS_COMPACT(analysis::CaptureState, complete, dropped, reason, totals_exact, notes)
GPUHARNESS_COMPACT(analysis::Totals, kernels, launches, copies, copied_bytes, memsets, syncs,
                   gpu_ns, peak_device_bytes)
GPUHARNESS_COMPACT(analysis::MeasuredLaunch, kernel, launch, grid, block, values)
GPUHARNESS_COMPACT(analysis::ApiRow, name, count, total_ns, max_ns)
GPUHARNESS_COMPACT(analysis::LaunchNote, number, kernel, grid, block, stream, refused, cluster,
                   file, line, called_from, stack)
GPUHARNESS_COMPACT(analysis::Finding, rule, message, kernel, bytes, file, line, launch, confirmed,
                   element, block, thread, code_offset, details, correlation)
GPUHARNESS_COMPACT(analysis::Fault, error, process, kernel, candidates, launch, stream, file, line,
                   detail, thread, block, address, nearest_allocation, device_callers, host_call,
                   host_stack, gpu_idle, replay)
GPUHARNESS_COMPACT(FailureNote, message, file, line, launches_before, fatal)
GPUHARNESS_COMPACT(BenchmarkPass, pass, iterations, loop_ns, cold_l2, repeats_gpu_ns)
GPUHARNESS_COMPACT(CtestVerdict, failed, reason)
GPUHARNESS_COMPACT(Excerpt, file, first_line, lines)
GPUHARNESS_COMPACT(Build, id, program, tree, source, commit)
GPUHARNESS_COMPACT(Result, ref, is_setup, status, file, line, sources, run, origin, started_unix_ms,
                   duration_ns, gpus, driver, build, capture, totals, failures, fault, findings,
                   kernels, api, counters, host_threads, libraries, last_launches, trace,
                   invocation, batch_size, benchmark, ctest_verdict, folder_stamp, saved_files)

void visit_members(auto& visit, analysis::KernelRow& row) { row.fields(visit); }

}  // namespace gpuharness::results::compact

namespace gpuharness::results {

CompactAttempt::CompactAttempt(const Attempt& attempt)
    : started_unix_ms_(attempt.result.started_unix_ms),
      status_(attempt.result.status),
      went_wrong_(attempt.result.went_wrong()),
      is_setup_(attempt.result.is_setup),
      is_benchmark_(attempt.result.benchmark.has_value()),
      has_ctest_verdict_(attempt.result.ctest_verdict.has_value()) {
  // The start of the path is the program's folder, which its other attempts share.
  const std::string start = attempt.folder.parent_path().parent_path();
  compact::Writer write;
  write(attempt.result, start, attempt.folder.native().substr(start.size()));
  bytes_ = write.bytes();
}

Result CompactAttempt::result() const {
  Result result;
  compact::Reader read(bytes_);
  read(result);
  return result;
}

Attempt CompactAttempt::expand() const {
  Attempt attempt;
  std::string start;
  std::string rest;
  compact::Reader read(bytes_);
  read(attempt.result, start, rest);
  attempt.folder = start + rest;
  return attempt;
}

}  // namespace gpuharness::results
