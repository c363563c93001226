#include "tool/report/differences.hpp"

#include <fmt/format.h>

#include "tool/report/units.hpp"

namespace gpuharness::report {
namespace {

using analysis::Direction;
using analysis::Measure;

std::string time_change(const analysis::Change& change) {
  const double ratio = static_cast<double>(change.after) /
                       static_cast<double>(std::max<std::uint64_t>(change.before, 1));
  return fmt::format(
      "{:.1f}% {} on the GPU ({} -> {}){}", std::abs(ratio - 1) * 100,
      ratio > 1 ? "slower" : "faster", duration_text(change.before), duration_text(change.after),
      change.direction == Direction::unclear ? ", but the repeats are too noisy to tell" : "");
}

std::string some_names(const std::vector<analysis::CaseKey>& keys) {
  os::Strings names;
  for (std::size_t i = 0; i < std::min<std::size_t>(keys.size(), 5); ++i)
    names.push_back(os::shorten(keys[i].second, 100));
  return os::join(names, ", ") + (keys.size() > names.size() ? ", ..." : "");
}

}  // namespace

std::string change_text(const analysis::Change& change) {
  const bool more = change.after > change.before;
  const auto by = more ? change.after - change.before : change.before - change.after;
  const std::string kernel = os::shorten(change.kernel, 160);
  const auto counted = [&](const char* one, const char* many, const std::string& of) {
    return fmt::format("{} {} {}{} ({} -> {})", by, more ? "more" : "fewer", by == 1 ? one : many,
                       of, change.before, change.after);
  };
  const auto sized = [&](const std::string& what) {
    return fmt::format("{} {} {} ({} -> {})", bytes_text(by), more ? "more" : "less", what,
                       bytes_text(change.before), bytes_text(change.after));
  };
  // clang-format off
  switch (change.measure) {
    case Measure::outcome: return change.direction == Direction::worse ? "no longer passes" : "passes again";
    case Measure::syncs: return counted("synchronisation", "synchronisations", "");
    case Measure::launches: return counted("launch", "launches", " of " + kernel);
    case Measure::registers: return counted("register", "registers", " in " + kernel);
    case Measure::copied_bytes: return sized("copied");
    case Measure::peak_device_bytes: return sized("peak memory");
    case Measure::local_bytes: return sized("local memory in " + kernel);
    case Measure::gpu_time: break;
  }
  // clang-format on
  return time_change(change);
}

os::Strings change_lines(const analysis::Comparison& comparison, Direction direction) {
  std::map<std::string, int> programs_with;
  for (const auto& [key, changes] : comparison.changed) ++programs_with[key.second];
  os::Strings lines;
  for (const auto& [key, changes] : comparison.changed) {
    const std::string name =
        programs_with[key.second] > 1 ? key.first + ":" + key.second : key.second;
    for (const auto& change : changes) {
      if (change.direction == direction) lines.push_back(name + ": " + change_text(change));
    }
  }
  return lines;
}

os::Strings comparison_notes(const analysis::Comparison& comparison) {
  os::Strings notes;
  const auto list = [&](const std::vector<analysis::CaseKey>& keys, const std::string& what) {
    if (!keys.empty())
      notes.push_back(os::counted(keys.size(), "case is ", "cases are ") + what + ": " +
                      some_names(keys));
  };
  list(comparison.added, "new");
  list(comparison.missing, "not in the new run");
  std::map<std::string, std::vector<analysis::CaseKey>> by_reason;
  for (const auto& [key, reason] : comparison.not_compared) by_reason[reason].push_back(key);
  for (const auto& [reason, keys] : by_reason)
    list(keys, "not compared (" + os::shorten(reason, 200) + ")");
  if (comparison.on_other_gpu > 0) {
    notes.push_back(
        os::counted(comparison.on_other_gpu, "case", "cases") +
        " ran on another GPU model, so times, registers and local memory are not compared");
  }
  if (comparison.timed + comparison.on_other_gpu < comparison.compared) {
    notes.push_back(fmt::format(
        "times are compared for {} of {}: that needs {} undisturbed repeats on each side",
        comparison.timed, os::counted(comparison.compared, "case", "cases"),
        analysis::fewest_repeats));
  }
  return notes;
}

std::string comparison_verdict(const analysis::Comparison& comparison) {
  const auto worse = comparison.cases_with(Direction::worse);
  const auto better = comparison.cases_with(Direction::better);
  const std::string all = os::counted(comparison.compared, "case", "cases");
  if (comparison.compared == 0) return "No case could be compared";
  return (worse > 0 ? fmt::format("{} of {} regressed", worse, all) : "No regression in " + all) +
         (better > 0 ? fmt::format("; {} improved", better) : "");
}

std::string comparison_text(const analysis::Comparison& comparison) {
  std::string text;
  const auto section = [&](const char* heading, const os::Strings& lines) {
    if (!lines.empty()) text += fmt::format("{}\n", heading);
    for (const auto& line : lines) text += "  " + os::printable(line) + "\n";
  };
  section("Regressions", change_lines(comparison, Direction::worse));
  section("Improvements", change_lines(comparison, Direction::better));
  section("Unclear", change_lines(comparison, Direction::unclear));
  section("Notes", comparison_notes(comparison));
  return text + comparison_verdict(comparison) + ".\n";
}

}  // namespace gpuharness::report
