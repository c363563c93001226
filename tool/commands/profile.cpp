// `gpuharness profile` replays a stored case or a capsule, and says why its kernels are slow.

#include <unistd.h>

#include <algorithm>

#include "tool/commands/commands.hpp"
#include "tool/commands/replay_consent.hpp"
#include "tool/replay/capsules/capsule_runner.hpp"
#include "tool/replay/capsules/capsule_text.hpp"
#include "tool/replay/kernel_measurement.hpp"
#include "tool/replay/release_check.hpp"
#include "tool/report/kernel_profile.hpp"
#include "tool/report/terminal.hpp"
#include "tool/report/units.hpp"
#include "tool/results/capsule_file.hpp"
#include "tool/support/pattern.hpp"
#include "tool/support/signals.hpp"

namespace gpuharness::commands {
namespace {

template <class Item>
const Item* first_named(const std::vector<Item>& items, std::string Item::*member,
                        const std::string& name) {
  const auto found = std::find_if(items.begin(), items.end(),
                                  [&](const Item& item) { return item.*member == name; });
  return found != items.end() ? &*found : nullptr;
}

/// Says how the measured launch stands to the others. Without counters, it gives the time that was
/// recorded, which needs no permission.
std::string remark_on(const replay::ChosenKernel& kernel, const report::KernelEvidence& evidence,
                      const results::Result& original) {
  const analysis::MeasuredLaunch* launch = evidence.launch;
  os::Strings facts;
  if (kernel.launches == 0)
    facts.emplace_back("only graphs run it, which get no hardware counters");
  if (kernel.launches > 1 && evidence.function != nullptr) {
    facts.push_back("its lines are counted over " + std::to_string(kernel.launches) + " launches" +
                    (kernel.shapes > 1 ? " of " + std::to_string(kernel.shapes) + " shapes" : ""));
  }
  if (launch != nullptr && launch->value(journal::counter::duration_ns))
    return os::join(facts, "; ");
  for (const auto& row : original.kernels) {
    const std::uint64_t ns = row.get("median_ns").value_or(0);
    if (row.id.name == kernel.name && ns != 0)
      facts.push_back("its recorded median is " + report::duration_text(ns));
  }
  return os::join(facts, "; ");
}

/// With -G or -rdc, a kernel's counts leave out the functions that it calls.
std::string device_function_lines(const analysis::LineProfile& lines) {
  constexpr std::size_t most_functions = 3;
  std::vector<const analysis::CountedFunction*> functions = analysis::by_instructions(lines);
  std::erase_if(functions, [](const auto* each) { return each->is_kernel; });
  if (functions.empty()) return {};
  std::string text = "\nThe kernels' lines and shares leave out " +
                     os::counted(functions.size(), "device function", "device functions") +
                     " with separate code. The costliest, over all callers:\n";
  functions.resize(std::min(functions.size(), most_functions));
  for (const auto* function : functions) {
    const analysis::KernelLabels labels({function->name});
    text += report::kernel_profile_lines({function->name, nullptr, function}, lines, labels);
  }
  return text;
}

std::string measurement_text(const replay::KernelMeasurement& measurement,
                             const results::Result& original) {
  os::Strings names = measurement.others;
  for (const auto& kernel : measurement.kernels) names.push_back(kernel.name);
  const analysis::KernelLabels labels(names);
  std::string text;
  for (const replay::ChosenKernel& kernel : measurement.kernels) {
    const auto* launch =
        first_named(measurement.launches, &analysis::MeasuredLaunch::kernel, kernel.name);
    const auto* function =
        first_named(measurement.lines.functions, &analysis::CountedFunction::name, kernel.name);
    report::KernelEvidence evidence{kernel.name, launch, function};
    evidence.remark = remark_on(kernel, evidence, original);
    text += "\n" + report::kernel_profile_lines(evidence, measurement.lines, labels);
  }
  text += device_function_lines(measurement.lines);
  if (!measurement.others.empty()) {
    text += "\n" + os::counted(measurement.others.size(), "more kernel was", "more kernels were") +
            " not measured, first " + os::printable(labels.of(measurement.others[0])) +
            "; --kernel chooses one\n";
  }
  return text + report::warning_lines(measurement.warnings);
}

void profile_capsule(const std::string& file, const settings::Settings& settings) {
  support::hold_signals();
  const results::OpenedCapsule opened(file);
  const capsule::Capsule& capsule = opened.capsule();
  os::say(STDOUT_FILENO, replay::capsule_title(capsule));
  if (capsule.outcome.ending != capsule::Outcome::Ending::finished) {
    throw std::runtime_error("the launch cannot be measured, because it " +
                             replay::ending_text(capsule.outcome, capsule.waited_ms));
  }
  const replay::CapsuleRunner runner(opened.encoded_file());
  replay::KernelMeasurement measurement;
  try {
    measurement = replay::measure_kernels(runner.as_case(), settings, std::nullopt);
  } catch (const std::runtime_error&) {
    runner.throw_if_it_failed();
    throw;
  }
  using Kind = capsule::Region::Kind;
  if (std::any_of(capsule.regions.begin(), capsule.regions.end(), [](const auto& region) {
        return region.kind == Kind::pinned || region.kind == Kind::managed;
      })) {
    measurement.warnings.emplace_back(
        "the capsule's pinned or managed memory is plain device memory here, which is faster");
  }
  os::write_all(STDOUT_FILENO, measurement_text(measurement, {}));
}

}  // namespace

int profile(const CaseArgument& which, const std::optional<std::string>& kernel) {
  const settings::Settings settings = settings::parse(settings::gather());
  if (kernel) const support::Pattern checked(*kernel);
  if (which.is_capsule(kernel.has_value())) {
    profile_capsule(which.text, settings);
    return 0;
  }
  results::Attempt attempt = which.find_to_replay(results::Prefer::newest);
  replay::show_and_confirm(attempt, consent_of(which));
  support::hold_signals();
  replay::require_same_release(attempt.result);
  const auto measurement = replay::measure_kernels(attempt.result, settings, kernel);
  os::write_all(STDOUT_FILENO, measurement_text(measurement, attempt.result));
  return 0;
}

}  // namespace gpuharness::commands
