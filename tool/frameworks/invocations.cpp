#include "tool/frameworks/invocations.hpp"

#include <algorithm>

#include "common/protocol/variables.hpp"
#include "tool/frameworks/driver.hpp"

namespace gpuharness::frameworks {

protocol::Invocation alone(protocol::Invocation original, const protocol::CaseRef& target) {
  const Driver& driver = driver_for(original);
  return driver.alone(std::move(original), target);
}

std::string shell_command(const protocol::Invocation& invocation) {
  std::string line = "(cd " + os::shell_quote(invocation.directory) + " &&";
  for (const auto& [name, value] : invocation.environment) {
    if (name == protocol::cases_variable) continue;
    line += " export " + os::shell_quote(name + "=" + value) + " &&";
  }
  line += " exec ";
  if (invocation.environment.contains(protocol::cases_variable))
    line += "gpuharness run --cases -- ";
  line += os::shell_quote(invocation.program);
  for (const auto& argument : invocation.arguments) line += " " + os::shell_quote(argument);
  return line + ")";
}

os::Strings own_arguments(const protocol::Invocation& invocation) {
  os::Strings own;
  for (const std::string& argument : driver_for(invocation).without_seed(invocation.arguments)) {
    const std::string flag = protocol::flag_name(argument);
    if (!flag.starts_with("gtest_") && !flag.starts_with("benchmark_")) own.push_back(argument);
  }
  return own;
}

// The two functions below ask every driver, because a program that is not attached may use any
// framework without the tool knowing it.

std::string command_key(const protocol::Invocation& invocation) {
  os::Strings words = invocation.arguments;
  os::Strings filters;
  for (const Driver* driver : all_drivers()) {
    words = driver->without_seed(std::move(words));
    if (driver->filter_variable() == nullptr) continue;
    const auto filter = invocation.environment.find(driver->filter_variable());
    filters.push_back(filter == invocation.environment.end() ? "" : filter->second);
  }
  if (const auto only = invocation.environment.find("GPUHARNESS_CASE");
      only != invocation.environment.end())
    filters.push_back(only->second);
  words.insert(words.end(), filters.begin(), filters.end());
  return invocation.program + "\n" + os::join(words, "\n");
}

bool steers_a_framework(const std::string& variable) {
  return std::any_of(all_drivers().begin(), all_drivers().end(),
                     [&](const Driver* driver) { return driver->is_steered_by(variable); });
}

}  // namespace gpuharness::frameworks
