#include "tool/analysis/kernel_work.hpp"

#include <algorithm>
#include <array>

#include "common/os/file.hpp"
#include "common/os/library_code.hpp"

namespace gpuharness::analysis {
namespace {

using journal::Counts;

constexpr std::array work_figure_table = std::to_array<WorkFigure>({
    {&Counts::instructions, {.baseline_key = "instructions", .noun = "instructions"}},
    {&Counts::sectors, {.baseline_key = "sectors", .noun = "sectors of global memory"}},
    {&Counts::wavefronts, {.baseline_key = "wavefronts", .noun = "wavefronts of shared memory"}},
});

/// The shares by which a figure may change without being reported.
constexpr double work_tolerance = 0.005;
constexpr double band_of_waiting = 0.1;
/// A warp's four sectors become five if an atomic hands it an address that is not aligned.
constexpr double band_of_addresses = 0.25;

/// If a kernel that spins has waited as often as before, timing has not changed its instructions.
/// It may still have changed which thread got which address.
double allowed_share(const KernelWork& base, const KernelWork& next, const WorkFigure& figure) {
  const bool spins = base.waits > 0 || (next.waits > 0 && base.code_hash == next.code_hash);
  if (!spins) return work_tolerance;
  if (figure.count != &Counts::instructions) return band_of_addresses;
  return base.waits == next.waits ? work_tolerance : band_of_waiting;
}

void add_counts(const Counts& counts, MetricValues& values) {
  for (const auto& [count, policy] : work_figure_table) {
    if (counts.*count == 0) continue;
    ValueRange& sum = values[policy.baseline_key];
    sum.high = sum.low += counts.*count;
  }
}

void divide_values(MetricValues& values, std::uint64_t iterations) {
  for (auto& [key, range] : values)
    range = {range.low / iterations, (range.high + iterations - 1) / iterations};
}

ValueRange value_or_zero(const MetricValues& values, const char* key) {
  const auto found = values.find(key);
  return found != values.end() ? found->second : ValueRange{};
}

void drop_cheap_lines(KernelWork& work) {
  for (auto& [key, line] : work.lines) {
    std::erase_if(line.values, [&](const auto& value) {
      return ratio_of(value.second.high, work.values.at(value.first).high) <
             KernelWork::least_share_of_line;
    });
  }
  std::erase_if(work.lines, [](const auto& line) { return line.second.values.empty(); });
}

bool is_known_by_text(const std::string& key) { return key.find(": ") != std::string::npos; }

/// Line numbers are to be trusted only if the code is the same, and texts only if both sides have
/// them.
bool can_match_lines(const KernelWork& base, const KernelWork& next) {
  const auto by_text = [](const KernelWork& side) {
    return std::any_of(side.lines.begin(), side.lines.end(),
                       [](const auto& line) { return is_known_by_text(line.first); });
  };
  if (base.lines.empty() || next.lines.empty()) return false;
  const bool has_texts = by_text(base);
  return has_texts == by_text(next) && (has_texts || base.code_hash == next.code_hash);
}

/// A line that the base lacks may have been just too cheap to keep. If the line was edited, its
/// former self is among those that are gone.
std::vector<LineChange> grown_lines(const KernelWork& base, const KernelWork& next,
                                    const char* figure, const Change& change) {
  constexpr std::size_t most_lines = 3;
  if (!can_match_lines(base, next)) return {};
  const auto unlisted = static_cast<std::uint64_t>(KernelWork::least_share_of_line *
                                                   static_cast<double>(change.before));
  std::multimap<std::uint64_t, LineChange, std::greater<>> by_growth;
  for (const auto& [key, line] : next.lines) {
    LineChange grown{key, line.file, line.line, std::nullopt,
                     value_or_zero(line.values, figure).low};
    if (const auto old = base.lines.find(key);
        old != base.lines.end() && old->second.values.contains(figure))
      grown.before = value_or_zero(old->second.values, figure).high;
    const std::uint64_t growth =
        grown.after - std::min(grown.after, grown.before.value_or(unlisted));
    if (growth > change.size() / 10) by_growth.emplace(growth, std::move(grown));
  }
  std::vector<LineChange> lines;
  for (auto& [growth, line] : by_growth) {
    if (lines.size() < most_lines) lines.push_back(std::move(line));
  }
  return lines;
}

std::optional<Change> compare_figure(const KernelWork& base, const KernelWork& next,
                                     const WorkFigure& figure) {
  const DiffPolicy& policy = figure.policy;
  // A figure that the user has deleted from a baseline is not compared.
  if (!base.values.empty() && !base.values.contains(policy.baseline_key)) return std::nullopt;
  const ValueRange before = value_or_zero(base.values, policy.baseline_key);
  const ValueRange after = value_or_zero(next.values, policy.baseline_key);
  const bool grew = after.low > before.high;
  if (!grew && after.high >= before.low) return std::nullopt;
  Change change{Change::Kind::work,
                grew ? Direction::worse : Direction::better,
                grew ? before.high : before.low,
                grew ? after.low : after.high,
                Unit::count,
                &policy};
  if (change.before != 0 &&
      ratio_of(change.size(), change.before) <= allowed_share(base, next, figure))
    return std::nullopt;
  if (base.code_hash != 0 && next.code_hash != 0)
    change.has_other_code = base.code_hash != next.code_hash;
  if (change.has_other_code == false && base.waits != next.waits) {
    change.direction = Direction::unclear;
    change.why_unclear =
        "its waiting instructions ran another number of times too, so timing may explain that";
  }
  if (grew) change.lines = grown_lines(base, next, policy.baseline_key, change);
  return change;
}

}  // namespace

std::span<const WorkFigure> work_figures() { return work_figure_table; }

WorkByKernel work_of(const LineProfile& profile, std::uint64_t iterations) {
  std::vector<std::string> users_files;
  for (const std::string& file : profile.files)
    users_files.push_back(os::is_library_header(file) ? "" : os::Path(file).filename());
  // With -G even an atomic is a device function, and which kernels call it is not known.
  std::uint64_t waits_in_callees = 0;
  for (const CountedFunction& function : profile.functions)
    waits_in_callees += function.is_kernel ? 0 : function.total().waits;
  WorkByKernel all;
  for (const CountedFunction& function : profile.functions) {
    const Counts total = function.total();
    if (total.instructions == 0) continue;
    KernelWork& work = all[{function.name}];
    for (const auto& figure : work_figure_table)
      work.values.try_emplace(figure.policy.baseline_key);
    add_counts(total, work.values);
    work.code_hash = std::max(work.code_hash, function.code_hash);
    work.waits += waits_in_callees + (function.is_kernel ? total.waits : 0);
    std::map<Place, const Counts*> in_order;
    for (const auto& [place, caller, counts] : function.lines) {
      if (counts.instructions > 0 && !users_files[place.file].empty()) in_order[place] = &counts;
    }
    std::map<std::string, int> occurrences;
    for (const auto& [place, counts] : in_order) {
      std::string key = profile.place_text(place);
      if (const auto text = profile.texts.find(place); text != profile.texts.end()) {
        const std::string& file = users_files[place.file];
        const int nth = ++occurrences[file + text->second];
        key = file + (nth > 1 ? "#" + std::to_string(nth) : "") + ": " + text->second;
      }
      WorkOfLine& line = work.lines[key];
      line.file = profile.files[place.file];
      line.line = place.line;
      add_counts(*counts, line.values);
    }
  }
  for (auto& [kernel, work] : all) {
    drop_cheap_lines(work);
    divide_values(work.values, iterations);
    work.waits = (work.waits + iterations - 1) / iterations;
    for (auto& [key, line] : work.lines) divide_values(line.values, iterations);
  }
  return all;
}

WorkByKernel merge_attempts(const std::vector<WorkByKernel>& attempts) {
  WorkByKernel merged;
  for (const WorkByKernel& attempt : attempts) {
    for (const auto& [kernel, work] : attempt) {
      std::uint64_t& waits = merged.try_emplace(kernel, work).first->second.waits;
      waits = std::max(waits, work.waits);
    }
  }
  for (auto& [kernel, work] : merged) {
    for (auto& [figure, range] : work.values) {
      std::vector<ValueRange> ranges;
      for (const WorkByKernel& attempt : attempts) {
        const auto found = attempt.find(kernel);
        ranges.push_back(found != attempt.end() ? found->second.values.at(figure) : ValueRange{});
      }
      range = ValueRange::expected_from(ranges);
    }
  }
  return merged;
}

std::vector<Change> compare_work(const KernelWork& base, const KernelWork& next) {
  std::vector<Change> changes;
  for (const auto& figure : work_figure_table) {
    if (auto change = compare_figure(base, next, figure)) changes.push_back(std::move(*change));
  }
  return changes;
}

}  // namespace gpuharness::analysis
