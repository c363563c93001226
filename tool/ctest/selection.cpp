#include "tool/ctest/selection.hpp"

#include <algorithm>

namespace gpuharness::ctest {

bool runs_only_matching_tests(const CommandLine& command_line, const ProjectFolders& folders) {
  // The options that rule batches out include all that could add tests, and all unknown ones.
  return !command_line.include.empty() && command_line.option_without_batches.empty() &&
         !command_line.reruns_failed && is_plain_pattern(command_line.include) &&
         !may_have_fixtures(folders);
}

bool is_plain_pattern(std::string_view pattern) {
  constexpr std::size_t longest = 4000;
  constexpr int most_groups = 8;
  if (pattern.size() > longest || std::ranges::count(pattern, '(') > most_groups) return false;
  int depth = 0;
  bool may_repeat = false;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const char character = pattern[at];
    if (character == '[' || (character == '\\' && ++at == pattern.size())) return false;
    const bool repeats = character == '*' || character == '+' || character == '?';
    if (repeats && !may_repeat) return false;
    if (character == '(') ++depth;
    if (character == ')' && --depth < 0) return false;
    may_repeat = !repeats && std::string_view("()|^$").find(character) == std::string_view::npos;
  }
  return depth == 0;
}

}  // namespace gpuharness::ctest
