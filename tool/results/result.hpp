#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/protocol/invocation.hpp"
#include "common/settings/origin.hpp"
#include "tool/analysis/blame.hpp"
#include "tool/analysis/counters.hpp"
#include "tool/analysis/findings.hpp"
#include "tool/analysis/identity.hpp"
#include "tool/analysis/kernel_names.hpp"
#include "tool/analysis/summary.hpp"
#include "tool/results/build.hpp"

/// A result is everything that is kept about one attempt, other than its trace. json_model.cpp maps
/// these types to JSON, and docs/result.schema.json describes each member.
namespace gpuharness::results {

constexpr int result_format = 1;

/// The name of an attempt's result file. Set-up has the second name in place of the first.
constexpr const char* result_file_name = "result.json";
constexpr const char* setup_file_name = "setup.json";

/// A failed assertion, or a reason of gpuharness's own for failing the case, which has no file.
struct FailureNote {
  std::string message;
  std::string file;
  std::uint32_t line = 0;
  std::uint64_t launches_before = 0;
  bool fatal = false;  ///< The assertion ended its function.
};

/// The timed loop that a benchmark's result describes.
struct BenchmarkPass {
  std::string pass;  ///< It is "capture", or "timing" for what went wrong only in the timing pass.
  std::uint64_t iterations = 0;
  std::uint64_t loop_ns = 0;
  bool cold_l2 = false;
  /// The GPU time of each repetition of the loop. All of them ran `iterations` iterations.
  std::vector<std::uint64_t> repeats_gpu_ns;
};

/// A few source lines, as they were when the case ran.
struct Excerpt {
  std::string file;
  std::uint32_t first_line = 0;
  os::Strings lines;
};

/// CTest's verdict on a test, where it takes the place of that of the test's case.
struct CtestVerdict {
  bool failed = false;
  std::string reason;
};

struct Result {
  protocol::CaseRef ref;
  bool is_setup = false;  ///< The result is that of set-up or tear-down outside any case.
  journal::Status status = journal::Status::passed;
  std::string file;  ///< Where the case is defined.
  std::uint32_t line = 0;
  std::vector<Excerpt> sources;
  std::string run;  ///< The RunInfo::id of the test process.
  settings::Origin origin;
  std::uint64_t started_unix_ms = 0;
  std::uint64_t duration_ns = 0;
  os::Strings gpus;
  std::string driver;  ///< The version of NVIDIA's driver, if it is known.
  Build build;
  analysis::CaptureState capture;
  analysis::Totals totals;
  std::vector<FailureNote> failures;
  std::optional<analysis::Fault> fault;
  std::vector<analysis::Finding> findings;
  std::vector<analysis::KernelRow> kernels;
  std::vector<analysis::ApiRow> api;
  std::vector<analysis::MeasuredLaunch> counters;
  std::uint64_t host_threads = 0;  ///< How many threads made CUDA calls.
  os::Strings libraries;           ///< The process's own shared libraries that hold device code.
  std::vector<analysis::LaunchNote> last_launches;
  std::string
      trace;  ///< The name of the trace file beside the result. It is empty if none is kept.
  protocol::Invocation invocation;
  std::uint64_t batch_size = 0;  ///< How many cases the process was given, if it ran a batch.
  std::optional<BenchmarkPass> benchmark;
  std::optional<CtestVerdict> ctest_verdict;  ///< `status` stays the case's own.
  /// Identifies the folder in which the result was made. A copy of that folder has another stamp.
  std::string folder_stamp;
  /// The names of the tools' outputs that gpuharness has saved beside the result.
  os::Strings saved_files;

  /// It is false for a result that only stands for CTest's verdict on a test.
  bool has_command() const { return !run.empty() || !invocation.directory.empty(); }

  /// Whether the attempt failed, crashed or hung.
  bool went_wrong() const {
    return status != journal::Status::passed && status != journal::Status::skipped;
  }

  /// Whether `invocation` runs the cases that came before this one. A stored result may lack them;
  /// see to_json().
  bool can_run_earlier_cases() const;

  analysis::CaseId case_id() const;

  /// The settings that are among the recorded variables, such as the kinds of shaking.
  settings::Settings recorded_settings() const {
    return settings::parse(invocation.environment, settings::BadValues::ignore);
  }

  /// Lists every kernel that the result mentions, some of them several times.
  os::Strings kernel_names() const;
  analysis::KernelLabels kernel_labels() const { return analysis::KernelLabels(kernel_names()); }

  /// The number of iterations that the totals cover. It is 1 for a test, and never 0.
  std::uint64_t iterations() const;
};

/// The content of run.json: what is needed, besides the journal of a test process, to make its
/// results after its supervisor has been killed.
struct RunInfo {
  std::string id;  ///< Identifies the test process.
  protocol::Invocation invocation;
  os::Variables settings;
  bool timing_pass = false;
  settings::Origin origin;
  std::string driver;
  Build build;
};

/// Convert between a status and its name in result.json. An unknown name throws.
const char* name_of(journal::Status status);
journal::Status status_named(const std::string& name);

/// Give the text of result.json and of run.json. Bytes that are not UTF-8 become U+FFFD.
///
/// If every result of a batch named all of its cases, their size would be quadratic in the batch's.
/// So in a batch of more than 100 cases, only an attempt that went wrong is stored with that list.
std::string to_json(const Result& result);
std::string to_json(const RunInfo& run);

/// These throw std::runtime_error, which names the file and what is wrong with it.
Result read_result(const os::Path& file);
RunInfo read_run_info(const os::Path& file);

}  // namespace gpuharness::results
