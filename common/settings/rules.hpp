#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpuharness::settings {

enum class Action {
  off,
  note,  ///< Only in result.json.
  warn,  ///< On the console too.
  fail,
};

/// What to do about each kind of finding: entries RULE=ACTION or RULE=ACTION@PATTERN. The last that
/// applies decides.
class Rules {
 public:
  /// Entries are separated by commas or lines, and # starts a comment. Throws SettingError, which
  /// names `origin` and the line.
  void add(std::string_view text, const std::string& origin);

  Action action(const std::string& rule, const std::string& program, const std::string& name) const;

 private:
  struct Entry {
    std::string rule;
    Action action;
    std::string pattern;
  };

  std::vector<Entry> entries_;
};

}  // namespace gpuharness::settings
