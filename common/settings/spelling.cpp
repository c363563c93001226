// Finds environment variables whose names are close to a setting's. A misspelt setting would
// otherwise do nothing, without any sign of why.
#include "common/settings/spelling.hpp"

#include <algorithm>
#include <numeric>

#include "common/settings/table.hpp"

namespace gpuharness::settings {
namespace {

constexpr std::size_t most_typing_errors = 2;

/// Returns the Levenshtein distance: how many characters must be inserted, deleted or replaced.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char character : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t column = 1; column <= to.size(); ++column) {
      const std::size_t by_replacing = diagonal + (character == to[column - 1] ? 0 : 1);
      diagonal = row[column];
      row[column] = std::min({by_replacing, row[column] + 1, row[column - 1] + 1});
    }
  }
  return row.back();
}

os::Strings setting_variables() {
  os::Strings variables;
  for (const Row& row : table()) variables.push_back(row.variable());
  return variables;
}

}  // namespace

std::optional<std::string> closest_spelling(const std::string& typed, const os::Strings& names) {
  std::optional<std::string> closest;
  std::size_t least = most_typing_errors + 1;
  for (const std::string& name : names) {
    const std::size_t distance = edit_distance(os::lower(typed), os::lower(name));
    if (distance < least) {
      least = distance;
      closest = name;
    }
  }
  return closest;
}

os::Strings misspelt_names() {
  os::Strings lines;
  for (const auto& [name, value] : os::all_variables()) {
    // This runs at the start of every test process, so most variables are passed over at once.
    if (name.size() > 64 || !os::lower(name).starts_with("gpu")) continue;
    const os::Strings known = setting_variables();
    if (name.starts_with("GPUHARNESS_INTERNAL_") || std::ranges::count(known, name) > 0) continue;
    if (const auto closest = closest_spelling(name, known)) {
      lines.push_back(name + " is not a setting; did you mean " + *closest + "?");
    }
  }
  return lines;
}

}  // namespace gpuharness::settings
