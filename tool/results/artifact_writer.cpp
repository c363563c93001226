#include "tool/results/artifact_writer.hpp"

#include "tool/analysis/leaks.hpp"
#include "tool/results/chrome_trace.hpp"
#include "tool/results/folder_stamp.hpp"
#include "tool/results/line_file.hpp"
#include "tool/results/retention.hpp"

namespace gpuharness::results {
namespace {

/// Artifacts wait in memory for their turn in the background, so larger ones are written at once.
constexpr std::uint64_t largest_background_write = 256 << 10;

/// An abandoned journal may have come with a download, so its results get no stamp.
void make_folder_of(Attempt& attempt, JournalSource source) {
  std::filesystem::create_directories(attempt.folder);
  if (source == JournalSource::live) attempt.result.folder_stamp = stamp_of(attempt.folder);
}

void add_write_error(JudgedScope& judged, const std::string& error) {
  judged.write_error = error;
  analysis::CaptureState& capture = judged.attempt.result.capture;
  capture.complete = false;
  if (!capture.reason.empty()) capture.reason += "; ";
  capture.reason += error;
  if (judged.evidence.first_write_error.empty()) judged.evidence.first_write_error = error;
  judged.apply_verdict();
}

}  // namespace

void ArtifactWriter::write(JudgedScope& judged, const journal::Scope& scope,
                           const journal::Names& names) {
  if (!keeps_result(judged)) return;
  Trace trace;
  if (keeps_trace(judged)) {
    CallStacks* stacks = settings_.detail == settings::Detail::full ? &stacks_ : nullptr;
    trace = chrome_trace(scope, names, judged.attempt.result, stacks, scratch_);
  }
  judged.artifact_bytes = bytes_besides_trace + (trace ? trace->bytes() : 0);
  if (may_write_in_background(judged)) {
    write_in_background(judged, trace);
  } else {
    write_now(judged, trace);
  }
}

std::string ArtifactWriter::finish() {
  background_.finish();
  return background_.error();
}

bool ArtifactWriter::keeps_result(const JudgedScope& judged) const {
  const Result& result = judged.attempt.result;
  // CTest sees a batch as one test, so only the results say how each of its cases went.
  const bool is_batched_case = settings_.batch && !result.is_setup;
  return settings_.profiling() || is_batched_case || result.went_wrong() || judged.break_requested;
}

bool ArtifactWriter::keeps_trace(const JudgedScope& judged) const {
  if (settings_.profile != settings::Profile::failures) return settings_.profiling();
  // The scope's records are gone by the time that a replay confirms a leak and so fails the case.
  const bool may_yet_fail =
      judged.may_leak &&
      judged.action_for(analysis::leak_rule, settings_.rules) == settings::Action::fail;
  return judged.attempt.result.went_wrong() || may_yet_fail;
}

/// Gives nothing if this attempt is no occasion to delete older runs. Later iterations belong to
/// the same run as the first, and an abandoned journal may itself be of an old run. Set-up does not
/// know its iteration, and listing its folder in each would take quadratic time.
std::optional<std::uint64_t> ArtifactWriter::runs_to_keep(const Attempt& attempt) {
  const Result& result = attempt.result;
  if (result.ref.iteration != 0 || source_ == JournalSource::abandoned) return std::nullopt;
  if (result.is_setup && !pruned_setups_.insert(attempt.folder.parent_path()).second)
    return std::nullopt;
  return settings_.keep_runs;
}

/// The test process waits for its verdict, so it is not kept waiting for writes that cannot change
/// that verdict. Anything that may be replayed is on disk first, because CTest may kill the
/// supervisor during the replay.
bool ArtifactWriter::may_write_in_background(const JudgedScope& judged) {
  const bool may_be_replayed = judged.attempt.result.went_wrong() || judged.break_requested;
  if (may_be_replayed || settings_.strict || source_ == JournalSource::abandoned) return false;
  return judged.artifact_bytes < largest_background_write && last_write_succeeded_ &&
         background_.error().empty();
}

void ArtifactWriter::write_in_background(JudgedScope& judged, const Trace& trace) {
  if (trace) judged.attempt.result.trace = trace->name();
  judged.saved = true;
  const auto kept_runs = runs_to_keep(judged.attempt);
  background_.add([attempt = judged.attempt, lines = judged.lines, trace, kept_runs]() mutable {
    make_folder_of(attempt, JournalSource::live);
    if (trace) trace->commit(attempt.folder);
    if (lines) save_lines(attempt, *lines);
    attempt.save();
    if (kept_runs) keep_newest_runs(attempt.folder, *kept_runs);
  });
}

void ArtifactWriter::write_now(JudgedScope& judged, const Trace& trace) {
  Attempt& attempt = judged.attempt;
  const auto succeeds = [&](const auto& write_step) {
    try {
      write_step();
      return true;
    } catch (const std::exception& error) {
      add_write_error(judged, error.what());
      return false;
    }
  };
  if (!succeeds([&] { make_folder_of(attempt, source_); })) return;
  // The small result may still fit where the trace did not, and then says that the trace is lost.
  if (trace && succeeds([&] { trace->commit(attempt.folder); })) {
    attempt.result.trace = trace->name();
  }
  if (judged.lines) succeeds([&] { save_lines(attempt, *judged.lines); });
  judged.saved = succeeds([&] { attempt.save(); });
  last_write_succeeded_ = judged.write_error.empty();
  const auto kept_runs = runs_to_keep(attempt);
  if (judged.saved && kept_runs) keep_newest_runs(attempt.folder, *kept_runs);
}

}  // namespace gpuharness::results
