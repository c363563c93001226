#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

/// The rules that a finding can report, and the user's choice of what each one does. The checks
/// themselves are in tool/analysis/rules, and docs/findings.md describes them.
namespace gpuharness::settings {

enum class RuleKind {
  error,    ///< A bug that shaking or a sanitizer has seen. Its default action is `fail`.
  problem,  ///< A likely bug. Its default action is `warn`, but that of `leak` is `note`.
  advice,   ///< A hint about speed. Its default action is `note`.
};

struct Rule {
  std::string_view name;
  RuleKind kind;
};

/// Every rule that GPUHARNESS_RULES can name.
std::span<const Rule> all_rules();

bool is_of_kind(std::string_view name, RuleKind kind);

/// What happens to a finding. Each action includes those above it, other than `off`.
enum class Action {
  off,   ///< The finding is dropped.
  note,  ///< The finding is stored in result.json.
  warn,  ///< The finding is printed on the console.
  fail,  ///< The finding fails its case.
};

/// The entries of GPUHARNESS_RULES and of its file, each RULE=ACTION or RULE=ACTION@PATTERN.
class Rules {
 public:
  /// Adds the entries in `text`. Commas or line ends separate them, and # starts a comment.
  /// Throws SettingError, which names `origin` and the line.
  void add(std::string_view text, const std::string& origin);

  /// The action for a finding of `rule` in the case `name`. The last entry that applies decides.
  /// `program` is the file name of the test program, and `place` is the finding's "FILE:LINE".
  Action action(const std::string& rule, const std::string& program, const std::string& name,
                const std::string& place = {}) const;

 private:
  struct Entry {
    std::string rule;  ///< The name of a rule, "advice" or "all".
    Action action;
    std::string pattern;
  };

  static Entry parse_entry(const std::string& text, const std::string& location);

  std::vector<Entry> entries_;
};

}  // namespace gpuharness::settings
