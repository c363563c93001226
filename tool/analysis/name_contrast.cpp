#include "tool/analysis/name_contrast.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <tuple>

namespace gpuharness::analysis {
namespace {

constexpr std::size_t longest_short_argument = 24;
constexpr std::size_t longest_outline = 32;
constexpr int deepest_contrast = 12;
constexpr std::string_view ellipsis = "...";

/// Positions in a list of names.
using NameGroup = std::vector<std::size_t>;

os::Strings contrast_at_depth(const std::vector<SplitName>& names, int depth);

std::string_view argument_at(const SplitName& name, std::size_t position) {
  return position < name.arguments.size() ? name.arguments[position] : std::string_view();
}

/// Gives all that follows the name's head. A run of arguments that are left out becomes one "...".
std::string after_head(const SplitName& name, os::Strings arguments) {
  if (name.brackets.empty()) return {};
  const auto both_left_out = [](const auto& a, const auto& b) { return a == ellipsis && a == b; };
  arguments.erase(std::unique(arguments.begin(), arguments.end(), both_left_out), arguments.end());
  return name.brackets[0] + os::join(arguments, ", ") + name.brackets[1] +
         without_arguments(name.tail);
}

os::Strings first_arguments(const SplitName& name) {
  os::Strings shown;
  std::size_t length = 0;
  for (const std::string_view argument : name.arguments) {
    const std::string outline = without_arguments(argument);
    std::string text(without_needless_namespaces({outline}).at(outline));
    length += text.size() + (shown.empty() ? 0 : 2);
    shown.push_back(length <= longest_outline ? std::move(text) : std::string(ellipsis));
    if (length > longest_outline) break;
  }
  return shown;
}

/// Chooses the arguments to show for names that have the same head and tail.
class SiblingArguments {
 public:
  SiblingArguments(std::vector<SplitName> siblings, int depth)
      : siblings_(std::move(siblings)), depth_(depth) {
    for (const SplitName& name : siblings_) {
      shown_.emplace_back(name.arguments.size(), std::string(ellipsis));
      for (std::size_t position = 0; position < name.arguments.size(); ++position) {
        widths_[position] = std::max(widths_[position], name.arguments[position].size());
      }
    }
  }

  std::vector<os::Strings> choose() && {
    NameGroup all(siblings_.size());
    std::iota(all.begin(), all.end(), 0);
    std::vector<NameGroup> families{all};
    if (const auto position = position_of_algorithm()) {
      show_if_it_differs(all, *position);
      families = divided_by_argument(families, *position);
    }
    std::vector<NameGroup> look_alikes = families;
    for (const std::size_t position : narrowest_first()) {
      const bool is_short = widths_[position] <= longest_short_argument;
      if (is_short && repeats_shown_argument(position)) continue;
      for (const NameGroup& group : is_short ? families : look_alikes) {
        show_if_it_differs(group, position);
      }
      look_alikes = divided_by_argument(look_alikes, position);
    }
    return std::move(shown_);
  }

 private:
  /// One generic kernel often runs many algorithms, each given as an agent or a functor. That
  /// argument says most. It is taken to be the first long one whose heads differ.
  std::optional<std::size_t> position_of_algorithm() const {
    for (const auto& [position, width] : widths_) {
      if (width <= longest_short_argument) continue;
      std::set<std::string_view> heads;
      for (const SplitName& name : siblings_)
        heads.insert(split_type(argument_at(name, position)).head);
      if (heads.size() > 1) return position;
    }
    return std::nullopt;
  }

  std::vector<std::size_t> narrowest_first() const {
    std::vector<std::size_t> positions(widths_.size());
    std::iota(positions.begin(), positions.end(), 0);
    std::stable_sort(positions.begin(), positions.end(),
                     [&](std::size_t a, std::size_t b) { return widths_.at(a) < widths_.at(b); });
    return positions;
  }

  /// Libraries often pass one type as several arguments: for the input, the output and a sum.
  bool repeats_shown_argument(std::size_t position) {
    std::vector<std::string_view> column;
    column.reserve(siblings_.size());
    for (const SplitName& name : siblings_) column.push_back(argument_at(name, position));
    return !short_columns_.insert(std::move(column)).second;
  }

  void show_if_it_differs(const NameGroup& group, std::size_t position) {
    std::map<std::string_view, NameGroup> by_argument = grouped_by_argument(group, position);
    if (by_argument.size() < 2) return;
    by_argument.erase("");  // These siblings have fewer arguments.
    std::vector<SplitName> types;
    types.reserve(by_argument.size());
    for (const auto& [argument, names] : by_argument) types.push_back(split_type(argument));
    const os::Strings texts = contrast_at_depth(types, depth_ + 1);
    auto text = texts.begin();
    for (const auto& [argument, names] : by_argument) {
      for (const std::size_t name : names) shown_[name][position] = *text;
      ++text;
    }
  }

  std::map<std::string_view, NameGroup> grouped_by_argument(const NameGroup& group,
                                                            std::size_t position) const {
    std::map<std::string_view, NameGroup> groups;
    for (const std::size_t name : group) {
      groups[argument_at(siblings_[name], position)].push_back(name);
    }
    return groups;
  }

  std::vector<NameGroup> divided_by_argument(const std::vector<NameGroup>& groups,
                                             std::size_t position) const {
    std::vector<NameGroup> divided;
    for (const NameGroup& group : groups) {
      for (auto& [argument, names] : grouped_by_argument(group, position)) {
        if (names.size() > 1) divided.push_back(std::move(names));
      }
    }
    return divided;
  }

  std::vector<SplitName> siblings_;
  int depth_;
  std::map<std::size_t, std::size_t> widths_;  ///< The longest argument at each position.
  std::set<std::vector<std::string_view>> short_columns_;
  std::vector<os::Strings> shown_;
};

os::Strings contrast_at_depth(const std::vector<SplitName>& names, int depth) {
  std::set<std::string_view> heads;
  std::map<std::tuple<std::string_view, std::string_view, std::string_view>, NameGroup> families;
  for (std::size_t i = 0; i < names.size(); ++i) {
    heads.insert(names[i].head);
    families[{names[i].head, names[i].brackets, names[i].tail}].push_back(i);
  }
  const auto short_heads = without_needless_namespaces(heads);
  os::Strings texts(names.size());
  for (const auto& [key, family] : families) {
    std::vector<SplitName> siblings;
    for (const std::size_t i : family) siblings.push_back(names[i]);
    std::vector<os::Strings> shown;
    if (family.size() > 1 && depth < deepest_contrast) {
      shown = SiblingArguments(siblings, depth).choose();
    } else {
      for (const SplitName& name : siblings) shown.push_back(first_arguments(name));
    }
    for (std::size_t i = 0; i < family.size(); ++i) {
      texts[family[i]] =
          std::string(short_heads.at(siblings[i].head)) + after_head(siblings[i], shown[i]);
    }
  }
  return texts;
}

}  // namespace

os::Strings contrast_names(const std::vector<SplitName>& names) {
  return contrast_at_depth(names, 0);
}

}  // namespace gpuharness::analysis
