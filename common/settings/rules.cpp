#include "common/settings/rules.hpp"

#include <algorithm>

#include "common/settings/settings.hpp"
#include "common/settings/wildcards.hpp"

namespace gpuharness::settings {
namespace {

constexpr Rule rule_table[] = {
    {"out-of-bounds", RuleKind::error},
    {"use-after-free", RuleKind::error},
    {"race", RuleKind::error},
    {"uninitialized-read", RuleKind::error},
    {"barrier-misuse", RuleKind::error},
    {"sanitizer-error", RuleKind::error},
    {"sanitizer-warning", RuleKind::problem},
    {"refused-launch", RuleKind::problem},
    {"leak", RuleKind::problem},
    {"work-still-running", RuleKind::problem},
    {"unhandled-error", RuleKind::problem},
    {"child-fault", RuleKind::problem},
    {"launch-only-timing", RuleKind::problem},
    {"gpu-throttled", RuleKind::problem},
    {"gpu-shared", RuleKind::problem},
    {"pageable-async-copy", RuleKind::advice},
    {"default-stream", RuleKind::advice},
    {"allocation-in-loop", RuleKind::advice},
    {"sync-in-loop", RuleKind::advice},
    {"tiny-copies", RuleKind::advice},
    {"idle-gap", RuleKind::advice},
    {"local-memory", RuleKind::advice},
    {"small-grid", RuleKind::advice},
    {"uncoalesced", RuleKind::advice},
    {"bank-conflicts", RuleKind::advice},
    {"divergence", RuleKind::advice},
};

/// Lists what may stand on the left of an entry: the two groups of rules, and then each rule.
os::Strings rule_selectors() {
  os::Strings names{"all", "advice"};
  for (const Rule& rule : rule_table) names.emplace_back(rule.name);
  return names;
}

/// Removes the first line from `text` and returns it without its comment. A line may end with
/// "\n", "\r\n" or "\r".
std::string_view take_rules_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  return line.substr(0, line.find('#'));
}

}  // namespace

std::span<const Rule> all_rules() { return rule_table; }

bool is_of_kind(std::string_view name, RuleKind kind) {
  return std::any_of(std::begin(rule_table), std::end(rule_table),
                     [&](const Rule& rule) { return rule.name == name && rule.kind == kind; });
}

Rules::Entry Rules::parse_entry(const std::string& text, const std::string& location) {
  const os::Strings actions{"off", "note", "warn", "fail"};  // The order is that of Action.
  const auto at = text.find('@');
  const os::Strings words = os::split(os::lower(text.substr(0, at)), "= \t");
  const std::string subject = location + ": " + os::shell_quote(os::shorten(os::trim(text), 80));

  const auto action =
      words.size() == 2 ? std::find(actions.begin(), actions.end(), words[1]) : actions.end();
  if (action == actions.end()) {
    throw SettingError(subject + " must be RULE=ACTION or RULE=ACTION@PATTERN, with one of: " +
                       os::join(actions, ", "));
  }
  const os::Strings selectors = rule_selectors();
  if (std::find(selectors.begin(), selectors.end(), words[0]) == selectors.end()) {
    throw SettingError(subject + " names no rule; there are: " + os::join(selectors, ", "));
  }
  return {words[0], static_cast<Action>(action - actions.begin()),
          at == std::string::npos ? "*" : os::trim(text.substr(at + 1))};
}

void Rules::add(std::string_view text, const std::string& origin) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  if (text.find('\0') != std::string_view::npos) {
    throw SettingError(origin + " is not UTF-8 text; save it as that");
  }
  for (int line = 1; !text.empty(); ++line) {
    for (const auto& entry : os::split(take_rules_line(text), ",")) {
      if (os::trim(entry).empty()) continue;
      entries_.push_back(parse_entry(entry, origin + ", line " + std::to_string(line)));
    }
  }
}

Action Rules::action(const std::string& rule, const std::string& program, const std::string& name,
                     const std::string& place) const {
  const bool is_advice = is_of_kind(rule, RuleKind::advice);
  // A leak is worth printing only once a replay has confirmed it, and that must be asked for.
  Action chosen = is_advice || rule == "leak" ? Action::note : Action::warn;
  if (is_of_kind(rule, RuleKind::error)) chosen = Action::fail;
  for (const auto& [selector, action, pattern] : entries_) {
    if (selector != rule && selector != "all" && (selector != "advice" || !is_advice)) continue;
    const bool has_colon = pattern.find(':') != std::string::npos;
    const bool names_case = matches_wildcards(pattern, name) ||
                            (has_colon && matches_wildcards(pattern, program + ":" + name));
    // A pattern may leave out the folders at the start of a path.
    const bool names_place =
        has_colon && !place.empty() &&
        (matches_wildcards(pattern, place) || matches_wildcards("*/" + pattern, place));
    if (names_case || names_place) chosen = action;
  }
  return chosen;
}

}  // namespace gpuharness::settings
