#pragma once

#include <string>
#include <vector>

#include "common/protocol/invocation.hpp"
#include "common/settings/origin.hpp"
#include "tool/analysis/blame.hpp"
#include "tool/analysis/findings.hpp"
#include "tool/analysis/summary.hpp"

namespace gpuharness::results {

constexpr int result_format = 1;

struct FailureNote {
  std::string message;
  std::string file;
  std::uint32_t line = 0;
  std::uint64_t launches_before = 0;
};

struct BenchmarkPass {
  std::string pass;  ///< "capture", or "timing" for what went wrong only there.
  std::uint64_t iterations = 0;
  std::uint64_t loop_ns = 0;
  bool cold_l2 = false;
  std::vector<std::uint64_t> repeats_gpu_ns;  ///< Of each repetition, with as many iterations.
};

/// Source lines as they were when the case ran.
struct Excerpt {
  std::string file;
  std::uint32_t first_line = 0;
  os::Strings lines;
};

/// The content of result.json. docs/result.schema.json describes each member.
struct Result {
  protocol::CaseRef ref;
  bool is_setup = false;
  journal::Status status = journal::Status::passed;
  std::string file;
  std::uint32_t line = 0;
  std::vector<Excerpt> sources;
  std::string run;
  settings::Origin origin;
  std::uint64_t started_unix_ms = 0;
  std::uint64_t duration_ns = 0;
  os::Strings gpus;
  analysis::CaptureState capture;
  analysis::Totals totals;
  std::vector<FailureNote> failures;
  std::optional<analysis::Fault> fault;
  std::vector<analysis::Finding> findings;
  std::vector<analysis::KernelRow> kernels;
  std::vector<analysis::ApiRow> api;
  std::vector<analysis::LaunchNote> last_launches;
  std::string trace;  ///< Empty if none was kept.
  protocol::Invocation invocation;
  std::optional<BenchmarkPass> benchmark;

  bool went_wrong() const {
    return status != journal::Status::passed && status != journal::Status::skipped;
  }
};

/// What is needed besides a journal to make artifacts from it.
struct RunInfo {
  std::string id;
  protocol::Invocation invocation;
  os::Variables settings;
  bool timing_pass = false;
  settings::Origin origin;
};

const char* name_of(journal::Status status);

/// Bytes that are not UTF-8 become U+FFFD.
std::string to_json(const Result& result, int indent = 1);
std::string to_json(const RunInfo& run);
std::string json_string(std::string_view text);
std::string valid_utf8(std::string_view text);

/// These throw std::runtime_error, which names the file and what is wrong with it.
Result read_result(const os::Path& file);
RunInfo read_run_info(const os::Path& file);

}  // namespace gpuharness::results
