#include "tool/replay/kernel_measurement.hpp"

#include <algorithm>

#include "tool/analysis/kernel_choice.hpp"

namespace gpuharness::replay {
namespace {

constexpr std::size_t most_measured_kernels = 5;

void add_warning(os::Strings& warnings, const std::string& text) {
  if (std::find(warnings.begin(), warnings.end(), text) == warnings.end()) warnings.push_back(text);
}

/// Gives the scope of the case, and notes what was wrong with it.
const journal::Scope& measured_scope(const ReplayResult& replay, os::Strings& warnings) {
  if (const auto why = replay.why_case_did_not_run(); why || !replay.scope)
    throw std::runtime_error(why.value_or(""));
  const journal::Scope& scope = *replay.scope;
  if (scope.fault) {
    throw std::runtime_error("the case ends in a device fault, " +
                             replay.names.text(scope.fault->error) +
                             ", which gpuharness triage can explain");
  }
  if (!scope.end) {
    throw std::runtime_error(replay.exit ? "the replay ended inside the case, " + replay.ending()
                                         : "the case did not end within GPUHARNESS_REPLAY_SECONDS "
                                           "while it was measured");
  }
  if (scope.end->status == journal::Status::failed)
    add_warning(warnings, "the case failed in a replay");
  for (const journal::Notice& notice : scope.notices) {
    if (notice.kind == journal::NoticeKind::gap || notice.kind == journal::NoticeKind::unavailable)
      add_warning(warnings, replay.names.text(notice.text));
  }
  return scope;
}

/// The launches of one kernel in one shape.
struct ShapeUse {
  std::uint64_t first = 0;  ///< It is counted among the launches of that kernel, from 1.
  double threads = 0;
};

/// Each kernel gets the launch that the recorded times show to be typical. Without times, that is
/// taken to be the first of the shape in which most of its threads are launched.
std::map<std::string, ChosenKernel> kernels_of_case(const journal::Scope& scope,
                                                    const journal::Names& names,
                                                    const analysis::LineProfile& lines,
                                                    const results::Result& original) {
  using Shape = std::tuple<journal::Dim3, journal::Dim3, std::uint32_t>;
  std::map<journal::TextId, std::uint64_t> counts;
  std::map<journal::TextId, std::map<Shape, ShapeUse>> uses;
  for (const journal::Launch& launch : scope.launches) {
    const std::uint64_t nth = ++counts[launch.name];
    if (launch.is_graph != 0 || scope.refused.contains(launch.number)) continue;
    const auto& [grid, block] = std::pair(launch.grid, launch.block);
    const auto use =
        uses[launch.name].try_emplace({grid, block, launch.shared_bytes}, ShapeUse{nth}).first;
    use->second.threads += 1.0 * grid[0] * grid[1] * grid[2] * block[0] * block[1] * block[2];
  }
  std::map<std::string, std::uint64_t> typical;
  for (const auto& row : original.kernels)
    typical[row.id.name] = row.get(analysis::kernel_metric::typical_launch).value_or(0);
  std::map<std::string, ChosenKernel> kernels;
  for (const auto& [symbol, by_shape] : uses) {
    const std::string name = names.kernel(symbol);
    std::uint64_t nth = typical[name];
    if (nth == 0 || nth > counts[symbol]) {
      nth = std::max_element(by_shape.begin(), by_shape.end(), [](const auto& a, const auto& b) {
              return a.second.threads < b.second.threads;
            })->second.first;
    }
    kernels[name] = {name, static_cast<std::uint64_t>(scope.tally.kernels.at(symbol).launched),
                     by_shape.size(),
                     protocol::pass::ReadCounters::launch_key(names.text(symbol), nth)};
  }
  for (const auto& function : lines.functions) {
    if (function.is_kernel) kernels.try_emplace(function.name, ChosenKernel{function.name});
  }
  return kernels;
}

/// A kernel ranks by its time in the recorded attempt, or else by its instructions.
void sort_by_cost(os::Strings& names, const results::Result& original,
                  const analysis::LineProfile& lines) {
  std::map<std::string, std::pair<std::uint64_t, std::uint64_t>> costs;
  for (const auto& row : original.kernels)
    costs[row.id.name].first += row.get(analysis::kernel_metric::total_ns).value_or(0);
  for (const auto& function : lines.functions)
    costs[function.name].second += function.total().instructions;
  std::stable_sort(names.begin(), names.end(),
                   [&](const auto& a, const auto& b) { return costs[a] > costs[b]; });
}

}  // namespace

KernelMeasurement measure_kernels(const results::Result& original,
                                  const settings::Settings& settings,
                                  const std::optional<std::string>& wanted) {
  KernelMeasurement measurement;
  const Replayer replayer(original, settings, settings.replay_limit);
  const ReplayResult counted = replayer.run(Selection::case_alone, protocol::pass::CountLines{});
  const journal::Scope& scope = measured_scope(counted, measurement.warnings);
  measurement.lines = analysis::line_profile(scope, counted.names);

  const auto kernels = kernels_of_case(scope, counted.names, measurement.lines, original);
  if (kernels.empty()) throw std::runtime_error("the case launched no kernel in its replay");
  os::Strings names;
  for (const auto& [name, kernel] : kernels) names.push_back(name);
  if (wanted) names = analysis::kernels_matching(*wanted, names);
  if (wanted && names.empty()) {
    throw std::runtime_error("no kernel of this case matches " + *wanted +
                             "; gpuharness show lists them");
  }
  sort_by_cost(names, original, measurement.lines);
  protocol::pass::ReadCounters request;
  for (const std::string& name : names) {
    if (measurement.kernels.size() == most_measured_kernels) {
      measurement.others.push_back(name);
      continue;
    }
    const ChosenKernel& kernel = measurement.kernels.emplace_back(kernels.at(name));
    if (kernel.launches > 0) request.launches.push_back(kernel.launch_key);
  }
  if (request.launches.empty()) return measurement;

  try {
    const ReplayResult read = replayer.run(Selection::case_alone, request);
    measurement.launches =
        analysis::measured_launches(measured_scope(read, measurement.warnings), read.names);
  } catch (const std::runtime_error& error) {
    measurement.warnings.push_back(std::string("hardware counters are not read: ") + error.what());
  }
  return measurement;
}

}  // namespace gpuharness::replay
