#include "common/settings/settings.hpp"

#include <algorithm>

#include "common/settings/helper_kernels.hpp"
#include "common/settings/table.hpp"

namespace gpuharness::settings {
namespace {

void copy_from_environment(const std::string& variable, os::Variables& text) {
  const auto value = os::env(variable);
  if (value && !os::trim(*value).empty()) text[variable] = *value;
}

/// Applies the settings that change the default of another, unless that other one is given.
void apply_implied_defaults(const os::Variables& text, Settings& settings) {
  // At full detail the whole trace is held in memory, so fewer events fit.
  if (settings.detail == Detail::full && !text.contains("GPUHARNESS_MAX_EVENTS")) {
    settings.max_events = 200'000;
  }
  if (text.contains("GPUHARNESS_DEBUG_SCRIPT") && !text.contains("GPUHARNESS_DEBUG")) {
    settings.debug = Debug::stop;
  }
  // These are of no use without a result for every case.
  if ((settings.sanitizing() || settings.measures_kernels()) &&
      !text.contains("GPUHARNESS_PROFILE"))
    settings.profile = Profile::on;
  if (settings.saves_capsules && !settings.profiling() && !text.contains("GPUHARNESS_PROFILE"))
    settings.profile = Profile::failures;
}

}  // namespace

bool Settings::bypasses_pools() const {
  const bool checks_buffers = std::any_of(sanitizers.begin(), sanitizers.end(), [](auto& tool) {
    return tool == "memcheck" || tool == "initcheck";
  });
  return !keep_pools.value_or(!checks_buffers && !shaking(Shake::bounds));
}

const char* Settings::rival_of_cupti() const {
  if (sanitizing()) return "GPUHARNESS_SANITIZE";
  return shaking(Shake::warps) ? "GPUHARNESS_SHAKE=warps" : nullptr;
}

bool Settings::is_helper_kernel(const std::string& demangled) const {
  return matches_kernel_pattern(helper_kernels, demangled);
}

void Settings::inherit_helper_kernels(const os::Variables& recorded) {
  const auto found = recorded.find(helper_kernels_variable);
  if (helper_kernels.empty() && found != recorded.end()) {
    helper_kernels = split_kernel_patterns(found->second);
  }
}

os::Variables gather(const os::Variables& defaults) {
  os::Variables text = defaults;
  for (const Row& row : table()) copy_from_environment(row.variable(), text);
  copy_from_environment(batch_variable, text);
  return text;
}

Settings parse(const os::Variables& text, BadValues bad_values) {
  Settings settings;
  for (const Row& row : table()) {
    const auto found = text.find(row.variable());
    if (found == text.end()) continue;
    try {
      row.read(settings, {found->first, found->second});
    } catch (const SettingError&) {
      if (bad_values == BadValues::refuse) throw;
    }
  }
  if (const auto found = text.find(batch_variable); found != text.end()) {
    settings.batch = Value{found->first, found->second}.means_on();
  }
  apply_implied_defaults(text, settings);
  return settings;
}

}  // namespace gpuharness::settings
