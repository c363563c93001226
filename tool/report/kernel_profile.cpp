#include "tool/report/kernel_profile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "tool/analysis/costly_lines.hpp"
#include "tool/analysis/line_waste.hpp"
#include "tool/report/units.hpp"

namespace gpuharness::report {
namespace {

namespace counter = journal::counter;

/// A stored result may hold any number.
std::uint64_t whole_value(const analysis::MeasuredLaunch& launch, const char* name) {
  return static_cast<std::uint64_t>(std::clamp(launch.value(name).value_or(0), 0.0, 1e18));
}

std::string peak_shares_text(const analysis::MeasuredLaunch& launch) {
  os::Strings shares;
  for (const auto& [label, name] :
       {std::pair("DRAM", counter::dram_percent), std::pair("L2", counter::l2_percent),
        std::pair("L1 and shared", counter::l1_percent),
        std::pair("compute", counter::compute_percent)}) {
    const auto percent = launch.value(name);
    if (!percent) continue;
    shares.push_back(fmt::format("{} {:.0f}%", label, *percent));
    if (name != counter::dram_percent || !launch.value(counter::dram_bytes)) continue;
    shares.back() += fmt::format(" ({:.0f} GB/s)",
                                 analysis::ratio_of(whole_value(launch, counter::dram_bytes),
                                                    whole_value(launch, counter::duration_ns)));
  }
  return os::join(shares, ", ");
}

std::string occupancy_limit_text(const analysis::MeasuredLaunch& launch,
                                 analysis::Occupancy::Limit limit) {
  using Limit = analysis::Occupancy::Limit;
  const std::uint64_t threads = std::uint64_t{launch.block[0]} * launch.block[1] * launch.block[2];
  switch (limit) {
    case Limit::grid:
      return fmt::format(", limited by too few blocks for {} multiprocessors",
                         whole_value(launch, counter::multiprocessors));
    case Limit::registers:
      return fmt::format(", limited by {} registers a thread",
                         whole_value(launch, counter::registers));
    case Limit::shared_memory:
      return ", limited by " + bytes_text(whole_value(launch, counter::shared_bytes)) +
             " of shared memory a block";
    case Limit::small_blocks:
      return ", limited by blocks of only " + os::counted(threads, "thread", "threads");
    case Limit::block_size:
      return fmt::format(", limited by blocks of {} threads, which do not divide {}", threads,
                         whole_value(launch, counter::sm_threads));
    default:
      return "";
  }
}

std::string first_profile_line(const KernelEvidence& kernel, const analysis::KernelLabels& labels) {
  os::Strings facts;
  if (const analysis::MeasuredLaunch* launch = kernel.launch) {
    const std::uint64_t ns = whole_value(*launch, counter::duration_ns);
    facts.push_back(fmt::format(
        "launch {}, {} x {}{}", launch->launch, os::coordinates_text(launch->grid),
        os::coordinates_text(launch->block), ns == 0 ? "" : ", took " + duration_text(ns)));
  } else if (kernel.function != nullptr) {
    facts.push_back(analysis::grouped_digits(kernel.function->total().instructions) +
                    " instructions");
  }
  if (!kernel.remark.empty()) facts.push_back(kernel.remark);
  return os::printable(labels.of(kernel.name)) + ": " + os::join(facts, "; ") + "\n";
}

}  // namespace

std::string bound_text(const analysis::MeasuredLaunch& launch) {
  // These are in the order of analysis::Bound.
  constexpr std::array texts{
      "bound by DRAM bandwidth",
      "bound by the L2 cache's bandwidth",
      "bound by L1 and shared memory",
      "bound by compute",
      "too short to bring any unit near its peak",
      "too few blocks to bring any unit near its peak",
      "no unit of the GPU is near its peak, which points to latency or to host memory"};
  const auto bound = analysis::bound_of(launch);
  return bound ? texts.at(static_cast<std::size_t>(*bound)) : "";
}

std::string occupancy_text(const analysis::MeasuredLaunch& launch) {
  const auto occupancy = analysis::occupancy_of(launch);
  if (!occupancy) return {};
  const auto reached = launch.value(counter::occupancy_percent);
  return (reached ? fmt::format("{:.0f}% reached of ", *reached) : "") +
         analysis::percent_text(occupancy->possible) + " possible" +
         occupancy_limit_text(launch, occupancy->limit);
}

std::string kernel_profile_lines(const KernelEvidence& kernel, const analysis::LineProfile& profile,
                                 const analysis::KernelLabels& labels) {
  constexpr std::size_t most_lines = 3;
  std::string text = first_profile_line(kernel, labels);
  if (kernel.launch != nullptr) {
    if (const std::string bound = bound_text(*kernel.launch); !bound.empty())
      text += "  " + bound + "; of peak: " + peak_shares_text(*kernel.launch) + "\n";
    if (const std::string occupancy = occupancy_text(*kernel.launch); !occupancy.empty())
      text += "  occupancy: " + occupancy + "\n";
  }
  if (kernel.function == nullptr) return text;
  const auto lines = analysis::costliest_lines(*kernel.function, kernel.launch, most_lines);
  for (const auto& [line, about] : lines) {
    const std::string caller =
        line->caller.line == 0 ? "" : ", inlined chiefly at " + profile.place_text(line->caller);
    text += "  " + os::printable(profile.place_text(line->place) + caller) + ": " + about + "\n";
  }
  if (kernel.function->declared.line == 0)
    text += "  no source lines: it was built without -lineinfo\n";
  return text;
}

std::string measured_kernel_lines(const std::vector<analysis::MeasuredLaunch>& launches,
                                  const analysis::LineProfile& profile, std::size_t most) {
  std::vector<KernelEvidence> kernels;
  kernels.reserve(launches.size() + profile.functions.size());
  for (const auto& launch : launches) kernels.push_back({launch.kernel, &launch});
  for (const auto* function : analysis::by_instructions(profile))
    kernels.push_back({function->name, nullptr, function});
  os::Strings names;
  for (const KernelEvidence& kernel : kernels) names.push_back(kernel.name);
  const analysis::KernelLabels labels(names);
  std::string text;
  for (std::size_t i = 0; i < std::min(kernels.size(), most); ++i)
    text += "\n" + kernel_profile_lines(kernels[i], profile, labels);
  if (kernels.size() > most) text += fmt::format("\n{} more (--all)\n", kernels.size() - most);
  return text;
}

}  // namespace gpuharness::report
