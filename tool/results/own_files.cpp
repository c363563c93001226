#include "tool/results/own_files.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "tool/results/attempt_name.hpp"
#include "tool/results/capsule_file.hpp"

namespace gpuharness::results {
namespace {

/// The files that line counts, replays and `gpuharness triage --under` add to an attempt.
constexpr std::array replay_file_names = std::to_array<std::string_view>(
    {"sanitizer.txt", "fault.txt", "hang.txt", "crash.txt", "debugger.txt", "memcheck.txt",
     "racecheck.txt", "initcheck.txt", "synccheck.txt", "nsys.txt", "nsys.nsys-rep", "ncu.txt",
     "ncu.ncu-rep", "lines.json", saved_capsule_name});

bool is_trace_name(std::string_view name) {
  return name == "trace.json" || name == "trace.json.gz";
}

bool is_result_name(std::string_view name) {
  return name == result_file_name || name == setup_file_name;
}

bool is_replay_file_name(std::string_view name) {
  constexpr std::string_view start = "debugger-";
  constexpr std::string_view end = ".txt";
  if (name.starts_with(start) && name.ends_with(end)) {
    const std::size_t digits = name.size() - start.size() - end.size();
    return os::to_unsigned(name.substr(start.size(), digits)).has_value();
  }
  return std::find(replay_file_names.begin(), replay_file_names.end(), name) !=
         replay_file_names.end();
}

/// Release 0.1.0 named an unfinished file after its target.
bool is_unfinished_artifact_name(std::string_view name) {
  constexpr std::string_view suffix = ".partial";
  if (!name.ends_with(suffix)) return false;
  const std::string_view target = name.substr(0, name.size() - suffix.size());
  return os::is_partial_file_name(name) || is_result_name(target) || is_trace_name(target);
}

bool lists_replay_file(const Result& result, const std::string& name) {
  const os::Strings& names = result.saved_files;
  return is_replay_file_name(name) && std::find(names.begin(), names.end(), name) != names.end();
}

/// The folder of an attempt, split into the artifact folder and PROGRAM/CASE/ATTEMPT.
struct AttemptPlace {
  explicit AttemptPlace(const os::Path& folder)
      : root(folder.parent_path().parent_path().parent_path()),
        program(folder.parent_path().parent_path().filename()),
        case_folder(folder.parent_path().filename()),
        below(os::Path(program) / case_folder / folder.filename()) {}

  os::Path root;
  std::string program;
  std::string case_folder;
  os::Path below;
};

/// The hashes in the folders' names are left out of the check. They were made from the bytes of a
/// name, and a stored result has lost those that are not UTF-8.
bool belongs_at(const Result& result, const AttemptPlace& place) {
  const auto found = AttemptName::parse(place.below.filename());
  const auto expected = AttemptName::parse(AttemptName::compose(result, 0));
  return found && expected && found->time == expected->time &&
         found->process == expected->process &&
         place.program == portable_name(os::Path(result.invocation.program).filename().native()) &&
         place.case_folder.starts_with(portable_name(result.ref.name) + "-");
}

}  // namespace

std::optional<Attempt> own_attempt_in(const os::Path& folder) {
  const AttemptPlace place(folder);
  try {
    const auto file = result_in(folder);
    if (!file || is_symlink(*file) || !os::open_folder_below(place.root, place.below)) {
      return std::nullopt;
    }
    Attempt attempt{folder, read_result(*file)};
    if (belongs_at(attempt.result, place)) return attempt;
    return std::nullopt;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

bool is_artifact_name(const std::string& name) {
  return is_result_name(name) || is_trace_name(name) || is_unfinished_artifact_name(name);
}

bool is_saved_replay_file(const os::Path& file) {
  const std::string name = file.filename();
  // The name is checked first, so that the results of most attempts need not be read.
  if (!is_replay_file_name(name)) return false;
  const auto attempt = own_attempt_in(file.parent_path());
  return attempt && lists_replay_file(attempt->result, name);
}

void remove_attempt(const Attempt& attempt) {
  const AttemptPlace place(attempt.folder);
  // A file that the result does not name is the user's, such as an unpacked copy of the trace.
  os::remove_own_files(place.root, place.below, [&](const std::string& name) {
    if (is_trace_name(name)) return name == attempt.result.trace;
    return lists_replay_file(attempt.result, name) || is_unfinished_artifact_name(name);
  });
  // The result is the proof for the other files, so it goes last.
  const std::string result_name = attempt.result_file().filename();
  os::remove_own_files(place.root, place.below,
                       [&](const std::string& name) { return name == result_name; });
  os::remove_empty_folder(place.root, place.below.parent_path());
}

bool remove_attempt(const os::Path& folder) {
  const auto attempt = own_attempt_in(folder);
  if (attempt) remove_attempt(*attempt);
  return attempt.has_value();
}

void remove_unfinished_files(const Attempt& attempt) {
  const AttemptPlace place(attempt.folder);
  os::remove_own_files(place.root, place.below, is_unfinished_artifact_name);
}

void remove_trace(Attempt& attempt) {
  const std::string trace = std::exchange(attempt.result.trace, {});
  if (!is_trace_name(trace)) throw std::runtime_error(trace + " is not the name of a trace");
  attempt.save();
  const AttemptPlace place(attempt.folder);
  os::remove_own_files(place.root, place.below,
                       [&](const std::string& name) { return name == trace; });
}

}  // namespace gpuharness::results
