#include "tool/analysis/variants.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace gpuharness::analysis {
namespace {

using Variants = std::vector<Variant*>;

std::size_t distinct_argument_lists(const Variants& variants) {
  std::set<os::Strings> lists;
  for (const Variant* variant : variants) lists.insert(variant->arguments);
  return lists.size();
}

/// Removes the leading folders that all variants share, and returns them.
std::string strip_common_folder(const Variants& variants) {
  std::string common = variants[0]->folder + "/";
  for (const Variant* variant : variants) {
    const std::string own = variant->folder + "/";
    common.erase(std::mismatch(common.begin(), common.end(), own.begin(), own.end()).first,
                 common.end());
    common.erase(common.rfind('/') + 1);
  }
  for (Variant* variant : variants) variant->folder.erase(0, common.size());
  return common;
}

/// Where the absolute path begins in an argument such as /data/x or --input=/data/x.
std::size_t absolute_path_start(const std::string& argument) {
  if (argument.starts_with('/')) return 0;
  const std::size_t equals = argument.find("=/");
  return equals == std::string::npos ? equals : equals + 1;
}

std::string with_path_cut_to(std::size_t parts, const std::string& argument) {
  const std::size_t start = absolute_path_start(argument);
  if (start == std::string::npos) return argument;
  std::size_t slash = argument.size();
  for (std::size_t kept = 0; kept < parts; ++kept) {
    if (slash == start) return argument;
    slash = argument.rfind('/', slash - 1);
  }
  return argument.substr(0, start) + argument.substr(slash + 1);
}

/// Applies `shorten` to the arguments of each variant, unless two different lists would then be
/// equal. Returns whether it did.
bool shorten_if_still_distinct(const Variants& variants, const auto& shorten) {
  std::vector<os::Strings> lists;
  lists.reserve(variants.size());
  for (const Variant* variant : variants) lists.push_back(shorten(variant->arguments));
  if (std::set(lists.begin(), lists.end()).size() != distinct_argument_lists(variants))
    return false;
  for (std::size_t i = 0; i < variants.size(); ++i) variants[i]->arguments = std::move(lists[i]);
  return true;
}

/// Keeps as few parts of each absolute path as will do, since its start depends on the machine.
void cut_paths_in_arguments(const Variants& variants) {
  std::size_t parts = 1;
  const auto cut = [&](os::Strings arguments) {
    for (auto& argument : arguments) argument = with_path_cut_to(parts, argument);
    return arguments;
  };
  while (!shorten_if_still_distinct(variants, cut)) ++parts;
}

/// Of "--size 8" the shared flag stays with its value, which would mean little alone.
void drop_shared_arguments(const Variants& variants) {
  std::map<std::string, std::size_t> holders;
  for (const Variant* variant : variants) {
    for (const auto& word : std::set(variant->arguments.begin(), variant->arguments.end())) {
      ++holders[word];
    }
  }
  const auto is_shared = [&](const std::string& word) { return holders[word] == variants.size(); };
  shorten_if_still_distinct(variants, [&](const os::Strings& words) {
    os::Strings kept;
    for (std::size_t i = 0; i < words.size(); ++i) {
      const bool has_own_value = words[i].starts_with('-') &&
                                 words[i].find('=') == std::string::npos && i + 1 < words.size() &&
                                 !words[i + 1].starts_with('-') && !is_shared(words[i + 1]);
      if (!is_shared(words[i]) || has_own_value) kept.push_back(words[i]);
    }
    return kept;
  });
}

bool is_path_ending(std::string_view path, const std::string& ending) {
  return path == ending || path.ends_with("/" + ending);
}

bool describes_argument(const std::string& brief, const std::string& recorded) {
  const std::size_t start = absolute_path_start(recorded);
  if (start == std::string::npos) return brief == recorded;
  return brief.starts_with(std::string_view(recorded).substr(0, start)) &&
         is_path_ending(std::string_view(recorded).substr(start), brief.substr(start));
}

}  // namespace

void shorten_variants(std::vector<RecordedCase> cases) {
  std::map<std::pair<std::size_t, std::string_view>, Variants> by_source_and_program;
  for (const auto& [id, source] : cases)
    by_source_and_program[{source, id->program}].push_back(&id->variant);
  // The folder that holds all programs of one file name stands for their build tree.
  std::map<std::pair<std::size_t, std::string_view>, std::string> trees;
  for (const auto& [key, group] : by_source_and_program) trees[key] = strip_common_folder(group);

  const auto name_of = [](const RecordedCase& each) {
    return std::tie(each.id->program, each.id->name);
  };
  std::ranges::sort(cases, {}, name_of);
  for (auto next = cases.begin(); next != cases.end();) {
    std::map<std::string_view, Variants> by_tree;
    for (const auto name = name_of(*next); next != cases.end() && name_of(*next) == name; ++next)
      by_tree[trees.at({next->source, next->id->program})].push_back(&next->id->variant);
    Variants namesakes;
    for (const auto& [tree, of_tree] : by_tree) {
      cut_paths_in_arguments(of_tree);
      namesakes.insert(namesakes.end(), of_tree.begin(), of_tree.end());
    }
    strip_common_folder(namesakes);
    drop_shared_arguments(namesakes);
  }
}

bool describes(const Variant& brief, const Variant& recorded) {
  if (!brief.folder.empty() && !is_path_ending(recorded.folder, brief.folder)) return false;
  auto wanted = brief.arguments.begin();
  for (const std::string& argument : recorded.arguments) {
    if (wanted != brief.arguments.end() && describes_argument(*wanted, argument)) ++wanted;
  }
  return wanted == brief.arguments.end();
}

}  // namespace gpuharness::analysis
