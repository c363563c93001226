#include "tool/replay/capsules/extraction.hpp"

#include <fmt/format.h>

#include <set>

#include "common/capsule/encoding.hpp"
#include "common/debuginfo/cubin.hpp"
#include "common/debuginfo/mapped_file.hpp"
#include "tool/replay/capsules/capsule_runner.hpp"
#include "tool/replay/capsules/capsule_text.hpp"
#include "tool/replay/replayer.hpp"
#include "tool/results/capsule_file.hpp"
#include "tool/results/source_file.hpp"

namespace gpuharness::replay {
namespace {

/// The files that hold lines of the kernel, or of any device function with code of its own. Those
/// that cannot be taken are added to `missing`.
std::vector<capsule::SourceFile> sources_of(const capsule::Capsule& capsule,
                                            const support::PathMap& moved, os::Strings& missing) {
  constexpr std::size_t most_bytes = 32 << 20;
  const debuginfo::Cubin cubin(capsule.cubin);
  std::set<std::string> paths;
  for (const auto& function : cubin.functions()) {
    if (function.is_kernel && function.symbol != capsule.launch.symbol) continue;
    const debuginfo::LineSequence lines = cubin.lines_of(function);
    for (const auto& row : lines.rows) {
      if (row.file - 1 < lines.files.size()) paths.insert(lines.files[row.file - 1]);
    }
  }
  std::vector<capsule::SourceFile> sources;
  std::size_t bytes = 0;
  for (const std::string& path : paths) {
    std::string text = os::join(results::source_lines(moved.applied_to(path)), "\n");
    if (text.empty() || bytes + text.size() > most_bytes) {
      missing.push_back(path);
      continue;
    }
    bytes += text.size();
    sources.push_back({path, std::move(text) + "\n"});
  }
  return sources;
}

class Extraction {
 public:
  explicit Extraction(const ExtractionRequest& request)
      : request_(request),
        original_(request.original),
        replayer_(original_, request.settings, request.time_limit),
        pass_{.launch = request.choice.launch,
              .capsule_file = scratch_.path() / "capsule",
              .refusal_file = scratch_.path() / "refusal",
              .wait_seconds = (has_hung() ? request.settings.wait : request.time_limit / 2).count(),
              .ends_process = has_hung()} {}

  ExtractedCapsule run() {
    const ReplayResult replay = replay_case();
    if (exists(os::Path(pass_.refusal_file))) refuse(os::read_file(pass_.refusal_file));
    if (!has_capsule()) throw std::runtime_error(why_launch_was_not_reached(replay));

    const debuginfo::MappedFile encoded(pass_.capsule_file);
    capsule::Capsule capsule = capsule::decode(encoded.content());
    capsule.origin.case_name = original_.ref.name;
    capsule.origin.commit = original_.build.commit;
    capsule.origin.why_chosen = request_.choice.why;
    capsule.store = request_.choice.store;
    os::Strings missing_sources;
    capsule.sources = sources_of(capsule, request_.moved, missing_sources);
    ExtractedCapsule extracted;
    if (!goes_as_recorded(replay)) {
      const std::string& caveat = extracted.caveats.emplace_back(
          fmt::format("the case did not {} as before when the launch was extracted, so the "
                      "capsule's data may differ",
                      original_.went_wrong() ? "fail" : "go"));
      capsule.origin.why_chosen += (request_.choice.why.empty() ? "" : "\n") + caveat;
    }

    const auto report =
        CapsuleRunner(pass_.capsule_file).check(request_.settings, replayer_.time_left()).report;
    const capsule::Outcome& outcome = report.outcomes.at(0);
    extracted.description = capsule_title(capsule) + "\n" + capsule_contents(capsule);
    extracted.check = replay_text(capsule, report);
    if (outcome != capsule.outcome)
      extracted.caveats.emplace_back("the capsule's replay does not end as the launch did");
    if (!missing_sources.empty()) {
      extracted.description +=
          "\n" + extracted.caveats.emplace_back(fmt::format(
                     "the capsule lacks {} that could not be taken from this machine, first {}",
                     os::counted(missing_sources.size(), "source file", "source files"),
                     os::printable(missing_sources.front())));
    }
    // A capsule that faults by itself would send its reader after a bug that is not there.
    constexpr auto finished = capsule::Outcome::Ending::finished;
    if (capsule.outcome.ending == finished && outcome.ending != finished)
      refuse("it may need something that a capsule does not hold; " + extracted.check);
    extracted.file_content = results::capsule_file_content(std::move(capsule));
    return extracted;
  }

 private:
  bool has_hung() const { return original_.status == journal::Status::hung; }
  bool has_capsule() const { return exists(os::Path(pass_.capsule_file)); }

  [[noreturn]] void refuse(const std::string& why) const {
    throw std::runtime_error(fmt::format("launch {} cannot be extracted: {}", pass_.launch, why));
  }

  /// The replay of a case that hung is ended after the launch, and so shows nothing either way.
  bool goes_as_recorded(const ReplayResult& replay) const {
    if (!replay.scope || !has_capsule()) return false;
    if (has_hung()) return true;
    if (original_.fault) return replay.faulted();
    if (original_.went_wrong()) return replay.needs_attention();
    return !replay.needs_attention() && replay.scope->tally.launches == original_.totals.launches;
  }

  ReplayResult replay_case() const {
    ReplayResult alone = replayer_.run(Selection::case_alone, pass_);
    const bool is_final = !alone.exit || goes_as_recorded(alone) ||
                          exists(os::Path(pass_.refusal_file)) || !replayer_.has_earlier_cases();
    if (is_final || !request_.may_run_earlier_cases) return alone;
    replayer_.announce_earlier_cases();
    std::filesystem::remove(pass_.capsule_file);
    return replayer_.run(Selection::original_order, pass_);
  }

  std::string why_launch_was_not_reached(const ReplayResult& replay) const {
    if (const auto why = replay.why_case_did_not_run()) return *why;
    if (!replay.exit) return "the replay ran out of time (GPUHARNESS_REPLAY_SECONDS)";
    const std::uint64_t launches = replay.scope ? replay.scope->tally.launches : 0;
    if (launches >= pass_.launch) return "the replay ended during the launch, " + replay.ending();
    return fmt::format("there is no launch {}: in its replay the case makes {}, counted from 1",
                       pass_.launch, os::counted(launches, "launch", "launches"));
  }

  const ExtractionRequest& request_;
  const results::Result& original_;
  os::ScratchDir scratch_;
  Replayer replayer_;
  protocol::pass::ExtractLaunch pass_;
};

}  // namespace

ExtractedCapsule extract_capsule(const ExtractionRequest& request) {
  return Extraction(request).run();
}

}  // namespace gpuharness::replay
