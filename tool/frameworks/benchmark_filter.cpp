#include "tool/frameworks/benchmark_filter.hpp"

#include <algorithm>
#include <map>
#include <span>

namespace gpuharness::frameworks {
namespace {

/// A name, and whether the filter must match it.
using Candidate = std::pair<std::string_view, bool>;

std::string escaped_for_regex(std::string_view name) {
  constexpr std::string_view special = R"(\^$.|?*+()[{)";
  std::string escaped;
  for (const char c : name) {
    if (special.find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

/// `names` are sorted and share their first `depth` characters, and at least one is wanted. Returns
/// the pattern for what follows those characters.
std::string pattern_after(std::span<const Candidate> names, std::size_t depth) {
  const auto is_wanted = [](const Candidate& name) { return name.second; };
  if (std::all_of(names.begin(), names.end(), is_wanted)) return {};

  const std::string_view first = names.front().first.substr(depth);
  const std::string_view last = names.back().first.substr(depth);
  const auto shared_end = std::mismatch(first.begin(), first.end(), last.begin(), last.end()).first;
  const std::string_view shared(first.begin(), shared_end);
  depth += shared.size();

  os::Strings branches;
  if (names.front().first.size() == depth) {
    if (names.front().second) branches.emplace_back("$");
    names = names.subspan(1);
  }
  // The names of a sweep differ in digits and then go on alike, so such branches are joined.
  std::map<std::string, std::string> digits_before;
  while (!names.empty()) {
    const char next = names.front().first[depth];
    const auto goes_elsewhere = [&](const Candidate& name) { return name.first[depth] != next; };
    const std::span branch(names.begin(), std::find_if(names.begin(), names.end(), goes_elsewhere));
    names = names.subspan(branch.size());
    if (std::none_of(branch.begin(), branch.end(), is_wanted)) continue;
    const std::string rest = pattern_after(branch, depth + 1);
    if (next >= '0' && next <= '9') {
      digits_before[rest] += next;
    } else {
      branches.push_back(escaped_for_regex({&next, 1}) + rest);
    }
  }
  for (const auto& [rest, digits] : digits_before) branches.push_back("[" + digits + "]" + rest);
  return escaped_for_regex(shared) +
         (branches.size() == 1 ? branches.front() : "(" + os::join(branches, "|") + ")");
}

}  // namespace

std::string filter_listing(const os::Strings& names) {
  os::Strings patterns;
  for (const auto& name : names) patterns.push_back(escaped_for_regex(name));
  return "^(" + os::join(patterns, "|") + ")$";
}

std::string filter_among(const os::Strings& wanted, const os::Strings& all) {
  if (wanted.empty()) return "^$";
  std::map<std::string_view, bool> is_wanted;
  for (const auto& name : all) is_wanted[name] = false;
  for (const auto& name : wanted) is_wanted[name] = true;
  const std::vector<Candidate> names(is_wanted.begin(), is_wanted.end());
  return "^" + pattern_after(names, 0);
}

}  // namespace gpuharness::frameworks
