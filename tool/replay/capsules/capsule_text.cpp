#include "tool/replay/capsules/capsule_text.hpp"

#include <fmt/format.h>

#include "common/capsule/region_label.hpp"
#include "common/os/text.hpp"
#include "tool/analysis/kernel_names.hpp"

namespace gpuharness::replay {
namespace {

using CapsuleEnding = capsule::Outcome::Ending;

std::string regions_that_differ(const capsule::Capsule& capsule, const capsule::Outcome& outcome) {
  constexpr std::size_t most_named = 5;
  os::Strings names;
  std::size_t count = 0;
  for (std::size_t i = 0; i < capsule.regions.size(); ++i) {
    if (outcome.digests.at(i) == capsule.outcome.digests.at(i) || ++count > most_named) continue;
    const capsule::Region& region = capsule.regions[i];
    names.push_back(os::printable(region_label(region)) + " (" +
                    os::counted(region.content.size(), "byte", "bytes") + ")");
  }
  return os::join(names, ", ") +
         (count > most_named ? fmt::format(" and {} more", count - most_named) : "");
}

std::string omission_lines(const capsule::Capsule& capsule) {
  std::string text;
  for (const std::string& omission : capsule.omissions)
    text += "\nnot in the capsule: " + os::printable(omission);
  return text;
}

/// Lists what has been observed that could explain a difference.
std::string hints_on_difference(const capsule::Capsule& capsule,
                                const protocol::capsule_runner::Report& report) {
  std::string text;
  const std::size_t runs = report.outcomes.size();
  if (report.outcomes.back() != report.outcomes.front()) {
    return fmt::format(
        "\nthe launch is not deterministic: its runs 1 and {} from the same memory differ", runs);
  }
  if (runs > 1) text += fmt::format("\n{} runs here all gave the same output", runs);
  if (report.gpu != capsule.origin.gpu) {
    text += "\nthe GPU differs: " + os::printable(capsule.origin.gpu) +
            " was recorded, and here it is " + report.gpu;
  }
  if (report.depends_on_gaps) {
    text +=
        "\nwith other bytes between the allocations the launch goes otherwise, so it seems to read "
        "memory that the capsule lacks";
  }
  return text + omission_lines(capsule);
}

}  // namespace

std::string printable_lines(std::string_view text) {
  os::Strings lines = os::split(text, "\n");
  for (std::string& line : lines) line = os::printable(line);
  return os::join(lines, "\n");
}

std::string capsule_title(const capsule::Capsule& capsule) {
  const capsule::Origin& origin = capsule.origin;
  const std::string kernel = os::demangle(capsule.launch.symbol);
  return os::printable(fmt::format("launch {} of {}, {}", origin.launch, origin.case_name,
                                   analysis::KernelLabels({kernel}).of(kernel))) +
         (origin.why_chosen.empty() ? "" : ": " + printable_lines(origin.why_chosen));
}

std::string capsule_contents(const capsule::Capsule& capsule) {
  std::uint64_t variables = 0;
  std::uint64_t bytes = 0;
  for (const capsule::Region& region : capsule.regions) {
    variables += region.is_variable() ? 1 : 0;
    bytes += region.content.size();
  }
  const capsule::Origin& origin = capsule.origin;
  return os::printable(fmt::format(
      "grid {}, block {}; {} and {}, with {} in all; recorded on {}{}",
      os::coordinates_text(capsule.launch.grid), os::coordinates_text(capsule.launch.block),
      os::counted(capsule.regions.size() - variables, "allocation", "allocations"),
      os::counted(variables, "variable", "variables"), os::counted(bytes, "byte", "bytes"),
      origin.gpu, origin.commit.empty() ? "" : " at commit " + origin.commit.substr(0, 12)));
}

std::string ending_text(const capsule::Outcome& outcome, std::uint64_t waited_ms) {
  if (outcome.ending == CapsuleEnding::finished) return "finishes";
  if (outcome.ending == CapsuleEnding::faulted)
    return "faults with " + os::printable(outcome.error);
  return "is still running after " + os::seconds_text(static_cast<double>(waited_ms) / 1000);
}

std::string doubts_about_ending(const capsule::Capsule& capsule) {
  if (capsule.outcome.ending == CapsuleEnding::finished || capsule.omissions.empty()) return {};
  return "\nthe cause here may be another than in the test, if the kernel uses one of these:" +
         omission_lines(capsule);
}

std::string replay_text(const capsule::Capsule& capsule,
                        const protocol::capsule_runner::Report& report) {
  const capsule::Outcome& outcome = report.outcomes.at(0);
  const bool finished = outcome.ending == CapsuleEnding::finished;
  const std::string ending = ending_text(outcome, capsule.waited_ms);
  const std::string stray_store =
      report.stray_store == 0
          ? ""
          : "\nit also stores at " + os::hexadecimal(report.stray_store) +
                ", outside the capsule's allocations, where nothing is compared; that is an "
                "overrun, or memory that the capsule lacks";
  if (outcome == capsule.outcome) {
    if (!finished) return "as recorded, the launch " + ending + doubts_about_ending(capsule);
    return (stray_store.empty() ? "the output is the recorded one, bit for bit"
                                : "the capsule's own memory ends as recorded") +
           fmt::format(
               "; the launch changes {} of the allocations and variables",
               report.changed_regions == 0 ? "none" : std::to_string(report.changed_regions)) +
           stray_store;
  }
  if (finished && capsule.outcome.ending == CapsuleEnding::finished) {
    return "the output differs from the recorded one in " + regions_that_differ(capsule, outcome) +
           stray_store + hints_on_difference(capsule, report);
  }
  return "the launch " + ending + ", but in the recording it " +
         ending_text(capsule.outcome, capsule.waited_ms) + hints_on_difference(capsule, report);
}

}  // namespace gpuharness::replay
