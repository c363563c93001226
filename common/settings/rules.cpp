#include "common/settings/rules.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "common/settings/settings.hpp"

namespace gpuharness::settings {
namespace {

const os::Strings& problems() {
  static const os::Strings names{
      "leak",          "work-still-running", "unhandled-error", "launch-only-timing",
      "gpu-throttled", "gpu-shared"};
  return names;
}

const os::Strings& advice() {
  static const os::Strings names{"pageable-async-copy", "default-stream", "allocation-in-loop",
                                 "sync-in-loop",        "tiny-copies",    "idle-gap",
                                 "local-memory",        "small-grid"};
  return names;
}

bool listed(const os::Strings& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

/// As in a GoogleTest filter, only * and ? are special.
bool fits_pattern(const std::string& pattern, const std::string& name) {
  std::string escaped;
  for (const char c : pattern)
    escaped += c == '[' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return fnmatch(escaped.c_str(), name.c_str(), 0) == 0;
}

}  // namespace

void Rules::add(std::string_view text, const std::string& origin) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  if (text.find('\0') != std::string_view::npos)
    throw SettingError(origin + " is not UTF-8 text; save it as that");
  const os::Strings actions{"off", "note", "warn", "fail"};
  for (int number = 1; !text.empty(); ++number) {
    const auto end = std::min(text.find_first_of("\r\n"), text.size());
    const std::string_view line = text.substr(0, std::min(end, text.find('#')));
    text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
    for (const auto& entry : os::split(line, ",")) {
      if (os::trim(entry).empty()) continue;
      const auto at = std::min(entry.find('@'), entry.size());
      const os::Strings words = os::split(os::lower(entry.substr(0, at)), "= \t");
      const std::string place = origin + ", line " + std::to_string(number) + ": " +
                                os::shell_quote(os::shorten(os::trim(entry), 80));
      if (words.size() != 2 || !listed(actions, words[1])) {
        throw SettingError(place + " must be RULE=ACTION or RULE=ACTION@PATTERN, with one of: " +
                           os::join(actions, ", "));
      }
      if (words[0] != "all" && words[0] != "advice" && !listed(problems(), words[0]) &&
          !listed(advice(), words[0])) {
        throw SettingError(place + " names no rule; there are: all, advice, " +
                           os::join(problems(), ", ") + ", " + os::join(advice(), ", "));
      }
      const auto action = static_cast<Action>(std::find(actions.begin(), actions.end(), words[1]) -
                                              actions.begin());
      entries_.push_back(
          {words[0], action, at < entry.size() ? os::trim(entry.substr(at + 1)) : "*"});
    }
  }
}

Action Rules::action(const std::string& rule, const std::string& program,
                     const std::string& name) const {
  const bool is_advice = listed(advice(), rule);
  Action chosen = is_advice ? Action::note : Action::warn;
  for (const auto& entry : entries_) {
    const bool meant =
        entry.rule == rule || entry.rule == "all" || (entry.rule == "advice" && is_advice);
    const bool names_program = entry.pattern.find(':') != std::string::npos;
    if (meant && (fits_pattern(entry.pattern, name) ||
                  (names_program && fits_pattern(entry.pattern, program + ":" + name)))) {
      chosen = entry.action;
    }
  }
  return chosen;
}

}  // namespace gpuharness::settings
